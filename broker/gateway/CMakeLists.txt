file(READ openapi.json openapi)
string(CONFIGURE "${openapi}" openapi @ONLY)
configure_file(openapi.cpp.in openapi.cpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS openapi.json)

add_library(baton_gateway STATIC
  bodies.cpp calls.cpp door.cpp gateway.cpp holding.cpp looking.cpp problems.cpp serve.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/openapi.cpp)
target_link_libraries(baton_gateway PRIVATE baton_config baton_http baton_client_static baton_client_core
  baton_client_json PkgConfig::microhttpd nlohmann_json::nlohmann_json)
# Its time goes on system calls, and its libraries are slow to optimise.
target_compile_options(baton_gateway PRIVATE $<$<CONFIG:Release>:-O1>)
