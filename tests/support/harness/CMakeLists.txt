# Child processes, ports and temporary folders, for the tests and the benchmark. It knows nothing of
# Catch2 or of Baton. Whoever needs it first adds this folder.
add_library(baton_harness STATIC files.cpp ports.cpp process.cpp)
target_link_libraries(baton_harness PUBLIC Threads::Threads)
set_target_properties(baton_harness PROPERTIES UNITY_BUILD ON)
