if(NOT TARGET baton_harness)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/support/harness ${PROJECT_BINARY_DIR}/harness)
endif()

add_executable(baton_bench
  driver.cpp interrupt.cpp main.cpp report.cpp round.cpp workers.cpp workloads.cpp
  pair/failover.cpp pair/live_clients.cpp pair/pair.cpp pair/steadiness.cpp pair/trials.cpp
  peers/baton.cpp peers/peers.cpp peers/server.cpp)
set_target_properties(baton_bench PROPERTIES OUTPUT_NAME baton-bench)
target_link_libraries(baton_bench PRIVATE
  baton::client baton_common baton_harness CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(baton_bench batond)

# Nothing in these is timed, and optimising CLI11 and the JSON library takes longer than all the rest.
set_source_files_properties(main.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)

find_path(HIREDIS_INCLUDE_DIR hiredis/hiredis.h)
find_library(HIREDIS_LIBRARY hiredis)
if(HIREDIS_INCLUDE_DIR AND HIREDIS_LIBRARY)
  target_sources(baton_bench PRIVATE peers/redis.cpp)
  target_include_directories(baton_bench SYSTEM PRIVATE ${HIREDIS_INCLUDE_DIR})
  target_link_libraries(baton_bench PRIVATE ${HIREDIS_LIBRARY})
  target_compile_definitions(baton_bench PRIVATE BATON_BENCH_REDIS)
endif()
