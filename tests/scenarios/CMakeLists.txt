file(GLOB sources CONFIGURE_DEPENDS runner/*.cpp)
add_executable(baton_scenarios ${sources})
set_target_properties(baton_scenarios PROPERTIES OUTPUT_NAME baton-scenarios)
target_link_libraries(baton_scenarios PRIVATE baton_world)
# The time goes on the cores, so optimising the runner would only slow the build.
target_compile_options(baton_scenarios PRIVATE -O0)

file(GLOB stories CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.txt)
foreach(story IN LISTS stories)
  add_test(NAME scenarios/${story} COMMAND baton_scenarios ${CMAKE_CURRENT_SOURCE_DIR}/${story})
endforeach()
add_test(NAME scenarios/runner
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/runner/runner_test.py $<TARGET_FILE:baton_scenarios>)

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT 120 LABELS scenarios)
