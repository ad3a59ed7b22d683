file(GLOB sources CONFIGURE_DEPENDS *.cpp)
baton_add_tests(baton_group_tests SOURCES ${sources}
  LIBRARIES baton_group_support baton_arbiter cppzmq LABEL group)
add_dependencies(baton_group_tests baton_cli)
