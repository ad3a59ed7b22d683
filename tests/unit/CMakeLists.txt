find_package(rapidcheck REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
baton_add_tests(unit_tests SOURCES ${sources} LIBRARIES baton_world baton_msgpack rapidcheck LABEL unit)
