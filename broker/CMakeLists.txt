# The four cores. The test "cores use no clock, socket or file" checks what they link to.
add_library(baton_table STATIC
  table/deadlock.cpp
  table/entry.cpp
  table/lock_table.cpp table/ties.cpp)
target_link_libraries(baton_table PUBLIC baton_wire)

add_library(baton_primary STATIC
  base/access.cpp
  claims/acquisitions.cpp
  claims/admission.cpp
  claims/adoptions.cpp
  claims/claim_records.cpp
  claims/claim_store.cpp
  claims/claims.cpp
  claims/conditions.cpp
  claims/deadlock_detector.cpp
  claims/endings.cpp
  claims/fates.cpp
  claims/grant_pass.cpp
  claims/grants.cpp
  claims/holds.cpp
  claims/listed_waits.cpp
  claims/listing.cpp
  claims/nesting.cpp
  claims/pausing.cpp
  claims/reattachment.cpp
  claims/recovery.cpp
  claims/redefinitions.cpp
  claims/repeats.cpp
  claims/reports.cpp
  claims/revocations.cpp
  claims/supersession.cpp
  claims/tokens.cpp
  claims/wait_notices.cpp
  claims/waits.cpp
  claims/watches.cpp
  jobs/definitions.cpp
  jobs/facts.cpp
  jobs/pauses.cpp
  jobs/rates.cpp
  jobs/slots.cpp
  journal/journal.cpp
  journal/records.cpp
  primary/departures.cpp
  primary/evictions.cpp
  primary/leases.cpp
  primary/primary.cpp
  primary/queries.cpp
  primary/request_handler.cpp
  primary/requirements.cpp
  primary/revisions.cpp
  sessions/event_stream.cpp
  sessions/sessions.cpp
  sessions/triage.cpp
  tally/chronicle.cpp
  tally/contention.cpp
  tally/tally.cpp)
target_link_libraries(baton_primary PUBLIC baton_table)

add_library(baton_replica STATIC
  replica/announcer.cpp
  replica/change_rules.cpp
  replica/lease_bound.cpp
  replica/membership.cpp
  replica/mirror.cpp
  replica/notes.cpp
  replica/participant.cpp
  replica/peer_messages.cpp
  replica/peers.cpp
  replica/promotion.cpp
  replica/reconfiguration.cpp
  replica/relocation.cpp
  replica/replica.cpp
  replica/roles.cpp
  replica/roster_keeper.cpp
  replica/self_report.cpp
  replica/standbys.cpp
  replica/succession.cpp
  replica/unarbitrated.cpp)
target_link_libraries(baton_replica PUBLIC baton_primary)

# A relay is a client to the members, and a broker to its clients, so it alone uses code from both.
add_library(baton_relay STATIC relay/relay.cpp relay/upstream.cpp)
target_link_libraries(baton_relay PUBLIC baton_client_core)

add_library(baton_store STATIC store/ledger_store.cpp store/store.cpp store/store_writer.cpp
  store/whereabouts.cpp)
target_link_libraries(baton_store PUBLIC baton_replica baton_net PRIVATE SQLite::SQLite3 ZLIB::ZLIB)

add_library(baton_history STATIC history/block_file.cpp history/history_store.cpp history/history_thread.cpp)
target_link_libraries(baton_history PUBLIC baton_primary baton_system PRIVATE SQLite::SQLite3)

add_library(baton_arbiter STATIC
  arbiter/arbiter.cpp
  arbiter/arbiter_thread.cpp
  arbiter/etcd_client.cpp
  arbiter/etcd_gateway.cpp
  arbiter/http_client.cpp
  arbiter/witness_client.cpp
  arbiter/witness_messages.cpp)
target_link_libraries(baton_arbiter PUBLIC baton_replica baton_net
  PRIVATE baton_sockets CURL::libcurl OpenSSL::SSL nlohmann_json::nlohmann_json)

add_library(baton_config STATIC
  config/config_file.cpp
  config/consistency.cpp
  config/key_tables.cpp
  config/mistakes.cpp
  config/setting_table.cpp
  config/settings.cpp
  config/values.cpp)
target_link_libraries(baton_config PUBLIC baton_arbiter baton_client_core
  PRIVATE PkgConfig::sodium tomlplusplus::tomlplusplus CLI11::CLI11)
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  target_compile_options(baton_config PRIVATE -O1)
endif()

add_subdirectory(gateway)
add_subdirectory(http)

add_executable(batond
  main.cpp
  server/client_port.cpp
  server/client_queues.cpp
  server/client_traffic.cpp
  server/descriptors.cpp
  server/authenticator.cpp
  server/history_desk.cpp
  server/http_start.cpp
  server/keyring.cpp
  server/listen.cpp
  server/log.cpp
  server/message_guard.cpp
  server/peer_links.cpp
  server/relay_server.cpp
  server/reload.cpp
  server/server.cpp
  server/witness.cpp)
target_link_libraries(batond PRIVATE baton_config baton_gateway baton_history baton_http baton_store baton_relay baton_client_static baton_sockets
  spdlog::spdlog)

baton_optimise_lightly(arbiter/etcd_client.cpp)
