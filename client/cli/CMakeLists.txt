add_executable(baton_cli
  arguments.cpp
  brokers.cpp
  client_flags.cpp
  cycles.cpp
  detached.cpp
  history.cpp
  interventions.cpp
  job_options.cpp
  job_words.cpp
  jobs.cpp
  json.cpp
  keygen.cpp
  main.cpp
  operator_options.cpp
  oversight.cpp
  output.cpp
  progress.cpp
  relay.cpp
  signal_watch.cpp
  signals.cpp
  waiting.cpp
  watch.cpp
  flock/flock.cpp
  flock/flock_options.cpp
  flock/lock_file.cpp
  flock/worker_process.cpp
  run/descendants.cpp
  run/guardian.cpp
  run/guardian_process.cpp
  run/run.cpp
  run/supervisor.cpp)
set_target_properties(baton_cli PROPERTIES OUTPUT_NAME baton)
target_link_libraries(baton_cli PRIVATE baton::client baton_net CLI11::CLI11 nlohmann_json::nlohmann_json)
baton_optimise_lightly(arguments.cpp job_options.cpp json.cpp operator_options.cpp)
