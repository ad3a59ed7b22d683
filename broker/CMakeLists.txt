# The cores link no socket or database library, so they cannot do I/O by accident.
add_library(baton_broker_core STATIC
  journal/journal.cpp
  journal/records.cpp
  primary/claims.cpp
  primary/claims_attach.cpp
  primary/claims_conditions.cpp
  primary/claims_wait.cpp
  primary/nesting.cpp
  primary/primary.cpp
  primary/primary_access.cpp
  primary/primary_oversight.cpp
  primary/primary_sessions.cpp
  primary/queries.cpp
  primary/revisions.cpp
  primary/sessions.cpp
  primary/tokens.cpp
  primary/watches.cpp
  replica/lease_bound.cpp
  replica/mirror.cpp
  replica/peer_messages.cpp
  replica/peers.cpp
  replica/promotion.cpp
  replica/relocation.cpp
  replica/replica.cpp
  replica/replica_operator.cpp
  replica/roster_keeper.cpp
  replica/standbys.cpp
  replica/succession.cpp
  replica/unarbitrated.cpp
  table/deadlock.cpp
  table/entry.cpp
  table/lock_table.cpp
  tally/contention.cpp
  tally/tally.cpp)
target_link_libraries(baton_broker_core PUBLIC baton_common)

add_library(baton_store STATIC store/ledger_store.cpp store/store.cpp store/store_writer.cpp
  store/whereabouts.cpp)
target_link_libraries(baton_store PUBLIC baton_broker_core PRIVATE SQLite::SQLite3 ZLIB::ZLIB)

add_library(baton_arbiter STATIC
  arbiter/arbiter.cpp
  arbiter/arbiter_thread.cpp
  arbiter/etcd_client.cpp
  arbiter/witness_client.cpp
  arbiter/witness_messages.cpp)
target_link_libraries(baton_arbiter PUBLIC baton_broker_core
  PRIVATE baton_sockets httplib::httplib OpenSSL::SSL nlohmann_json::nlohmann_json)

add_library(baton_config STATIC
  config/config_file.cpp
  config/consistency.cpp
  config/key_tables.cpp
  config/mistakes.cpp
  config/setting_table.cpp
  config/values.cpp)
target_link_libraries(baton_config PUBLIC baton_arbiter PRIVATE tomlplusplus::tomlplusplus)
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  target_compile_options(baton_config PRIVATE -O1)
endif()

add_subdirectory(http)

add_executable(batond
  main.cpp
  server/client_port.cpp
  server/client_queues.cpp
  server/descriptors.cpp
  server/doorkeeper.cpp
  server/http_start.cpp
  server/keyring.cpp
  server/listen.cpp
  server/log.cpp
  server/peer_links.cpp
  server/reload.cpp
  server/server.cpp
  server/settings.cpp
  server/witness.cpp)
target_link_libraries(batond PRIVATE baton_config baton_http baton_store baton_sockets spdlog::spdlog CLI11::CLI11)

baton_optimise_lightly(arbiter/etcd_client.cpp server/settings.cpp)
