file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
baton_add_tests(baton_http_tests SOURCES ${sources}
  LIBRARIES baton_group_support baton_replica baton_http_server nlohmann_json::nlohmann_json LABEL process)
target_compile_definitions(baton_http_tests PRIVATE BATON_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(baton_http_tests baton_cli)
