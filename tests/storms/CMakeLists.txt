# These take minutes at full size, so CTest does not run them. See scripts/storms.
add_executable(baton-fleet EXCLUDE_FROM_ALL fleet_main.cpp)
target_link_libraries(baton-fleet PRIVATE baton_client_static)

add_executable(baton-storms EXCLUDE_FROM_ALL abuse.cpp crowds.cpp distance.cpp)
target_link_libraries(baton-storms PRIVATE baton_group_support cppzmq Catch2::Catch2WithMain)
set_target_properties(baton-storms PROPERTIES UNITY_BUILD ON)
set_target_properties(baton-fleet baton-storms PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_options(baton-storms PRIVATE -O0)
add_dependencies(baton-storms baton-fleet baton_cli)
