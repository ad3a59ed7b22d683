add_library(baton_common STATIC
  address.cpp codec.cpp dialer.cpp keys.cpp posix.cpp scanner.cpp secret.cpp text.cpp time.cpp validate.cpp)
target_link_libraries(baton_common PUBLIC fmt::fmt Threads::Threads PRIVATE baton_msgpack)
target_link_libraries(baton_common PRIVATE PkgConfig::sodium)

add_library(baton_sockets STATIC keyed_socket.cpp)
target_link_libraries(baton_sockets PUBLIC baton_common cppzmq)

baton_make_shareable(baton_common baton_sockets)
