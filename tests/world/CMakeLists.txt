add_library(baton_world STATIC world.cpp world_brokers.cpp world_clients.cpp)
target_link_libraries(baton_world PUBLIC baton_replica baton_client_core)
