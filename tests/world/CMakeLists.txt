add_library(baton_world STATIC world.cpp world_brokers.cpp world_clients.cpp world_links.cpp world_relays.cpp)
target_link_libraries(baton_world PUBLIC baton_replica baton_relay baton_client_core)
