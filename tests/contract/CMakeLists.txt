file(GLOB sources CONFIGURE_DEPENDS *.cpp)
baton_add_tests(baton_contract_tests SOURCES ${sources}
  LIBRARIES baton_group_support LABEL contract TAG client)
