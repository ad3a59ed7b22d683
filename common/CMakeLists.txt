# A core may link only to the first two, which do no I/O and read no clock.
add_library(baton_base STATIC base/secret.cpp base/text.cpp base/time.cpp)
target_link_libraries(baton_base PUBLIC fmt::fmt PRIVATE PkgConfig::sodium)

add_library(baton_wire STATIC wire/codec.cpp wire/scanner.cpp wire/validate.cpp wire/validate_interventions.cpp
  wire/validate_jobs.cpp)
target_link_libraries(baton_wire PUBLIC baton_base PRIVATE baton_msgpack)

add_library(baton_system STATIC system/clock.cpp system/posix.cpp system/random.cpp)
target_link_libraries(baton_system PUBLIC baton_base Threads::Threads)

add_library(baton_net STATIC net/address.cpp net/dialer.cpp net/keys.cpp net/name_lookup.cpp)
target_link_libraries(baton_net PUBLIC baton_system baton_wire PRIVATE PkgConfig::sodium)

baton_make_shareable(baton_base baton_wire baton_system baton_net)

if(BATON_BUILD_PROGRAMS)
  add_library(baton_sockets STATIC net/keyed_socket.cpp)
  target_link_libraries(baton_sockets PUBLIC baton_net cppzmq)

  add_library(baton_http_server STATIC http/exchange_server.cpp http/http_server.cpp http/microhttpd_parts.cpp)
  target_link_libraries(baton_http_server PUBLIC baton_net PRIVATE PkgConfig::microhttpd)
endif()
