add_library(baton_client_core STATIC
  core/calls.cpp
  core/claim.cpp
  core/claims.cpp
  core/claims_change.cpp
  core/claims_hold.cpp
  core/claims_wait.cpp
  core/context.cpp
  core/farewells.cpp
  core/group_check.cpp
  core/group_core.cpp
  core/locator.cpp
  core/majority/ballot_hold.cpp
  core/majority/ballot_vote.cpp
  core/majority/majority_core.cpp
  core/majority/voters.cpp
  core/session.cpp
  core/watches.cpp
  core/zmtp.cpp)
target_include_directories(baton_client_core PUBLIC include)
target_link_libraries(baton_client_core PUBLIC baton_wire)

add_library(baton_client_static STATIC
  src/arguments.cpp
  src/brokers.cpp
  src/client.cpp
  src/curve_connection.cpp
  src/engine.cpp
  src/engine_async.cpp
  src/engine_slot.cpp
  src/keeper_alarm.cpp
  src/links.cpp
  src/lock.cpp
  src/logger.cpp
  src/options.cpp
  src/plain_connection.cpp
  src/testing.cpp
  src/wakeups.cpp
  src/watch.cpp
  src/worker.cpp)
target_include_directories(baton_client_static PUBLIC include)
target_compile_features(baton_client_static PUBLIC cxx_std_20)
target_link_libraries(baton_client_static PRIVATE baton_client_core baton_sockets)
baton_make_shareable(baton_client_core baton_client_static)

# Within a build, ours or a parent project's, baton::client is static. Once installed, it is shared.
add_library(baton::client ALIAS baton_client_static)
