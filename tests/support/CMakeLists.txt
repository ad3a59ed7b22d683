# The benchmark adds the harness too.
if(NOT TARGET baton_harness)
  add_subdirectory(harness)
endif()

# These are preloaded ahead of any sanitizer's runtime, so they cannot use one.
foreach(shim IN ITEMS fault_shim disk_shim)
  add_library(baton_${shim} MODULE ${shim}.cpp)
  target_compile_options(baton_${shim} PRIVATE -fno-sanitize=all)
  target_link_options(baton_${shim} PRIVATE -fno-sanitize=all)
  target_link_libraries(baton_${shim} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
target_include_directories(baton_disk_shim PRIVATE ${PROJECT_SOURCE_DIR})

add_executable(baton_test_worker worker_main.cpp)
target_link_libraries(baton_test_worker PRIVATE baton::client baton_harness)

string(COMPARE NOTEQUAL "${BATON_SANITIZE}" "" sanitized)
add_library(baton_test_support STATIC broker.cpp calls.cpp faults.cpp distance.cpp proxy.cpp worker.cpp)
target_link_libraries(baton_test_support PUBLIC baton_harness baton::client baton_net Catch2::Catch2)
target_compile_definitions(baton_test_support
  PUBLIC BATON_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" BATON_SANITIZED=${sanitized}
  PRIVATE BATON_FAULT_SHIM="$<TARGET_FILE:baton_fault_shim>")
target_compile_options(baton_test_support PRIVATE -O0)
set_target_properties(baton_test_support PROPERTIES UNITY_BUILD ON)
add_dependencies(baton_test_support batond baton_fault_shim baton_test_worker)

add_library(baton_group_support STATIC arbiters.cpp etcd_cluster.cpp daemon.cpp disk_image.cpp group.cpp
  power.cpp)
target_link_libraries(baton_group_support PUBLIC baton_test_support)
target_compile_definitions(baton_group_support PRIVATE BATON_DISK_SHIM="$<TARGET_FILE:baton_disk_shim>")
target_compile_options(baton_group_support PRIVATE -O0)
set_target_properties(baton_group_support PROPERTIES UNITY_BUILD ON)
add_dependencies(baton_group_support baton_disk_shim)
