add_executable(baton_faults_worker worker.cpp)
target_link_libraries(baton_faults_worker PRIVATE baton::client baton_net)
