file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
baton_add_tests(baton_process_tests SOURCES ${sources}
  LIBRARIES baton_group_support cppzmq PkgConfig::sodium LABEL process TAG client)
target_compile_definitions(baton_process_tests PRIVATE BATON_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(baton_process_tests baton_cli example_take_turns example_long_job example_many_locks
  example_share_and_combine example_leader example_bounded_buffer example_own_test example_jobs)
