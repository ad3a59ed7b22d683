find_package(Catch2 REQUIRED)
include(Catch)

# Builds the executables that have tests with the label `client`.
add_custom_target(client_tests)

# baton_add_tests(name SOURCES file... [LIBRARIES target...] LABEL label [TAG tag])
#
# Builds one Catch2 executable and registers each of its cases with ctest under `label`, so that
# `ctest -j` overlaps their waiting. Cases tagged [tag] get the label `tag` too. The label `client`
# selects what runs under ThreadSanitizer, which cannot follow a fork that goes on to start threads.
function(baton_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL;TAG" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} Catch2::Catch2WithMain)
  # Parsing Catch2 for each file, or optimising its macros, takes far longer than running the tests.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)
  target_compile_options(${name} PRIVATE -O0)
  if(arg_LABEL STREQUAL "client" OR arg_TAG STREQUAL "client")
    add_dependencies(client_tests ${name})
  endif()

  set(suppressions "suppressions='${CMAKE_CURRENT_FUNCTION_LIST_DIR}/support/tsan.supp'")
  set(properties TIMEOUT 120 LABELS ${arg_LABEL}
    ENVIRONMENT_MODIFICATION "TSAN_OPTIONS=path_list_append:${suppressions}")
  if(arg_TAG)
    catch_discover_tests(${name} TEST_SPEC "[${arg_TAG}]" PROPERTIES ${properties} LABELS ${arg_TAG})
    catch_discover_tests(${name} TEST_SPEC "~[${arg_TAG}]" PROPERTIES ${properties})
  else()
    catch_discover_tests(${name} PROPERTIES ${properties})
  endif()
endfunction()

add_subdirectory(${PROJECT_SOURCE_DIR}/client/examples examples)
add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(process)
add_subdirectory(group)
add_subdirectory(contract)
add_subdirectory(http)
add_subdirectory(faults)
add_subdirectory(compatibility)
add_subdirectory(scenarios)
add_subdirectory(storms)
