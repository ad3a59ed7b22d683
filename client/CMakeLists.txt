add_library(baton_client_core STATIC
  core/calls.cpp
  core/claim.cpp
  core/claim_table.cpp
  core/context.cpp
  core/ended_sessions.cpp
  core/group_check.cpp
  core/group_core.cpp
  core/holds.cpp
  core/locator.cpp
  core/reentry.cpp
  core/session.cpp
  core/waits.cpp
  core/watches.cpp
  core/zmtp.cpp
  core/majority/ballot_hold.cpp
  core/majority/ballot_vote.cpp
  core/majority/majority_core.cpp
  core/majority/voters.cpp)
target_include_directories(baton_client_core PUBLIC include)
target_link_libraries(baton_client_core PUBLIC baton_wire)

add_library(baton_client_static STATIC
  runtime/blocked_callers.cpp
  runtime/callback_thread.cpp
  runtime/channel.cpp
  runtime/connection.cpp
  runtime/curve.cpp
  runtime/engine.cpp
  runtime/link.cpp
  runtime/links.cpp
  runtime/logger.cpp
  runtime/reactor.cpp
  runtime/timer_alarm.cpp
  runtime/wakeups.cpp
  runtime/worker.cpp
  src/acquiring.cpp
  src/arguments.cpp
  src/brokers.cpp
  src/client.cpp
  src/engine_slot.cpp
  src/history.cpp
  src/interventions.cpp
  src/job_arguments.cpp
  src/jobs.cpp
  src/lock.cpp
  src/named_options.cpp
  src/options.cpp
  src/queries.cpp
  src/recollections.cpp
  src/testing.cpp
  src/watch.cpp)
target_include_directories(baton_client_static PUBLIC include)
target_compile_features(baton_client_static PUBLIC cxx_std_20)
target_link_libraries(baton_client_static PRIVATE baton_client_core baton_net PkgConfig::sodium)
baton_make_shareable(baton_client_core baton_client_static)

# It is apart, so that the programs and the Python package need not compile it.
add_library(baton_c STATIC EXCLUDE_FROM_ALL c/api.cpp c/session.cpp)
target_link_libraries(baton_c PUBLIC baton_client_static PRIVATE baton_client_core baton_net)
baton_make_shareable(baton_c)
add_library(baton::c ALIAS baton_c)

# Within a build, ours or a parent project's, baton::client is static. Once installed, it is shared.
add_library(baton::client ALIAS baton_client_static)
