# The gateway prints the same JSON.
add_library(baton_client_json STATIC job_words.cpp json.cpp)
target_link_libraries(baton_client_json PUBLIC baton::client PRIVATE baton_base nlohmann_json::nlohmann_json)
target_compile_options(baton_client_json PRIVATE $<$<CONFIG:Release>:-O1>)

# CLI11 is slow to compile, so its users are one batch, and are optimised lightly.
add_library(baton_cli_options OBJECT
  arguments.cpp client_options.cpp job_options.cpp lock_options.cpp operator_options.cpp)
target_link_libraries(baton_cli_options PRIVATE baton::client baton_net CLI11::CLI11)
target_compile_options(baton_cli_options PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(baton_cli
  brokers.cpp
  client_flags.cpp
  cycles.cpp
  detached.cpp
  history.cpp
  interventions.cpp
  jobs.cpp
  keygen.cpp
  main.cpp
  oversight.cpp
  output.cpp
  progress.cpp
  services.cpp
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
target_link_libraries(baton_cli PRIVATE baton::client baton_net baton_cli_options baton_client_json CLI11::CLI11)
