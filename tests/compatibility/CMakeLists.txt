baton_add_tests(compatibility_tests SOURCES frames_test.cpp LIBRARIES baton_arbiter LABEL compatibility)
target_compile_definitions(compatibility_tests PRIVATE BATON_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/release-0.1")

# The rest needs the shared library, which a sanitized build lacks.
if(NOT TARGET baton_client_shared)
  return()
endif()

# These are written as a user of 0.1 would write them, and must compile without a warning for ever.
add_custom_target(compatibility_programs)
add_dependencies(compatibility_programs batond baton_cli)
foreach(name every_function counter layouts)
  add_executable(compatibility_${name} programs/${name}.cpp)
  target_include_directories(compatibility_${name} PRIVATE ${PROJECT_SOURCE_DIR}/client/include)
  target_compile_options(compatibility_${name} PRIVATE -O0 -Wmissing-field-initializers)
  # The tests choose the library, with LD_LIBRARY_PATH.
  set_target_properties(compatibility_${name} PROPERTIES SKIP_BUILD_RPATH ON)
  add_dependencies(compatibility_programs compatibility_${name})
endforeach()
target_link_libraries(compatibility_every_function PRIVATE baton_client_shared Threads::Threads)
target_link_libraries(compatibility_counter PRIVATE baton_client_shared Threads::Threads)

# The system's Python is the one that has the packages.
foreach(suite Library Folders CommandLines Settings Monitoring)
  add_test(NAME "As in release 0.1: ${suite}"
    COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/frozen_test.py ${suite})
  # These take longest, so the cost makes CTest start them first.
  set_tests_properties("As in release 0.1: ${suite}" PROPERTIES
    COST 100 TIMEOUT 120 LABELS compatibility ENVIRONMENT "TODAY=${PROJECT_BINARY_DIR}")
endforeach()
