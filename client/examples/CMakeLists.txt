foreach(example take_turns long_job many_locks share_and_combine leader bounded_buffer own_test jobs)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE baton::client)
endforeach()
