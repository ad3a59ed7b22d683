# scripts/faults also compiles this against release 0.1, so it uses only the public headers.
add_executable(baton_faults_worker worker/main.cpp)
target_link_libraries(baton_faults_worker PRIVATE baton::client fmt::fmt)
