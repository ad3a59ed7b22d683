# Shortens the unoptimised builds with sanitizers, and their tests.

set(optimised)
if(BATON_BUILD_PROGRAMS AND BATON_SANITIZE STREQUAL "address,undefined")
  # The tests spend enough time in these to repay optimising them. Elsewhere the build would cost more.
  set(optimised baton_base baton_wire baton_table baton_primary baton_replica baton_client_core)
  foreach(library IN LISTS optimised)
    target_compile_options(${library} PRIVATE -O1)
  endforeach()
endif()

# A precompiled header suits only the targets that are compiled as it was.
function(baton_reuse_headers directory)
  get_property(targets DIRECTORY ${directory} PROPERTY BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets baton_headers ${optimised})
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(is_shareable ${target} POSITION_INDEPENDENT_CODE)
    if(type MATCHES "EXECUTABLE|STATIC|OBJECT" AND NOT is_shareable)
      target_precompile_headers(${target} REUSE_FROM baton_headers)
    endif()
  endforeach()
  get_property(subdirectories DIRECTORY ${directory} PROPERTY SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    baton_reuse_headers(${subdirectory})
  endforeach()
endfunction()

# Reading these headers again for each target would take a fifth of the build.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_BUILD_TYPE STREQUAL "Debug")
  file(GENERATE OUTPUT headers.cpp CONTENT "")
  add_library(baton_headers OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
  target_link_libraries(baton_headers PRIVATE fmt::fmt)
  target_precompile_headers(baton_headers PRIVATE
    <algorithm> <chrono> <condition_variable> <deque> <filesystem> <functional> <future> <list> <map> <random>
    <ranges> <set> <sstream> <thread> <unordered_map> <unordered_set> <fmt/format.h> common/wire/messages.h)
  baton_reuse_headers(${PROJECT_SOURCE_DIR})
endif()
