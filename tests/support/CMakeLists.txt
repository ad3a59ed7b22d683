# The benchmark adds the harness too.
if(NOT TARGET baton_harness)
  add_subdirectory(harness)
endif()

if(TARGET batond)
  add_library(baton_test_support STATIC broker.cpp proxy.cpp)
  target_link_libraries(baton_test_support PUBLIC baton_harness baton::client baton_common Catch2::Catch2)
  target_compile_definitions(baton_test_support PUBLIC BATON_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  target_compile_options(baton_test_support PRIVATE -O0)
  add_dependencies(baton_test_support batond)
endif()
