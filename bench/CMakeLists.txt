if(NOT TARGET baton_harness)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/support/harness ${PROJECT_BINARY_DIR}/harness)
endif()

add_executable(baton_bench
  chart.cpp cpu_meter.cpp driver.cpp interrupt.cpp json.cpp load.cpp main.cpp python_load.cpp round.cpp summary.cpp table.cpp
  workers.cpp workloads.cpp
  pair/failover.cpp pair/live_clients.cpp pair/pair.cpp pair/steadiness.cpp pair/trials.cpp
  peers/baton.cpp peers/peers.cpp peers/server.cpp peers/tcp_echo.cpp peers/zmq_echo.cpp
  scale/crowds.cpp scale/fleet.cpp scale/holder.cpp scale/idleness.cpp scale/instruments.cpp scale/many_holds.cpp scale/many_sessions.cpp
  scale/many_waits.cpp scale/raw_session.cpp scale/scale.cpp)
set_target_properties(baton_bench PROPERTIES OUTPUT_NAME baton-bench)
target_link_libraries(baton_bench PRIVATE
  baton::client baton_net baton_harness cppzmq OpenSSL::SSL CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(baton_bench batond baton_cli)
configure_file(worker.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/baton-bench-worker.py COPYONLY)
baton_optimise_lightly(main.cpp json.cpp)

# add_peer(NAME header library file...): builds the peer if its client library is installed.
function(add_peer name header library)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES postgresql)
  find_library(${name}_LIBRARY ${library})
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    target_sources(baton_bench PRIVATE ${ARGN})
    target_include_directories(baton_bench SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
    target_link_libraries(baton_bench PRIVATE ${${name}_LIBRARY})
    target_compile_definitions(baton_bench PRIVATE BATON_BENCH_${name})
  endif()
endfunction()

add_peer(REDIS hiredis/hiredis.h hiredis peers/redis.cpp peers/redis_link.cpp)
add_peer(POSTGRES libpq-fe.h pq peers/postgres.cpp)
add_peer(ZOOKEEPER zookeeper/zookeeper.h zookeeper_mt peers/zookeeper.cpp)
add_peer(ETCD nghttp2/nghttp2.h nghttp2 peers/etcd.cpp peers/grpc.cpp)
