add_executable(baton_sim
  changes.cpp crowd.cpp describe.cpp faults.cpp faults_changes.cpp faults_network.cpp holds.cpp job_checks.cpp
  log.cpp main.cpp network.cpp
  order.cpp plan.cpp run.cpp slips.cpp split_watch.cpp worker.cpp worker_holding.cpp worker_jobs.cpp
  worker_looking.cpp worker_pairs.cpp)
set_target_properties(baton_sim PROPERTIES OUTPUT_NAME baton-sim)
target_link_libraries(baton_sim PRIVATE baton_world)

# Only a trace uses it, and optimising it takes longer than all the rest.
baton_optimise_lightly(describe.cpp)
