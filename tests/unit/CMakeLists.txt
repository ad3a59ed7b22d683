find_package(rapidcheck REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
baton_add_tests(unit_tests SOURCES ${sources} LIBRARIES baton_world baton_net baton_msgpack rapidcheck LABEL unit)

set(cores baton_base baton_wire baton_table baton_primary baton_replica baton_relay baton_client_core)
list(TRANSFORM cores REPLACE ".+" "$<TARGET_FILE:\\0>")
add_test(NAME "cores use no clock, socket or file"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-cores $<TARGET_FILE:baton_system> ${cores})
