file(GLOB page_files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
set(embedded_files "")
foreach(path IN LISTS page_files)
  file(READ ${path} text)
  cmake_path(GET path FILENAME name)
  string(APPEND embedded_files "{\"/${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
configure_file(page_files.cpp.in page_files.cpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})

add_library(baton_http STATIC
  api.cpp
  claim_view.cpp
  claim_walk.cpp
  gate.cpp
  history_exchange.cpp
  lock_reading.cpp
  lock_scan.cpp
  metrics.cpp
  name_search.cpp
  outlook.cpp
  owner_search.cpp
  queries.cpp
  recent_seconds.cpp
  relay_service.cpp
  routes.cpp
  text_filter.cpp
  view_exchange.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
target_link_libraries(baton_http PUBLIC baton_history baton_replica baton_http_server
  PRIVATE PkgConfig::sodium nlohmann_json::nlohmann_json)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# None of it is on a lock's path, and its libraries are slow to optimise.
target_compile_options(baton_http PRIVATE $<$<CONFIG:Release>:-O1>)
