cmake_minimum_required(VERSION 3.25)
project(found CXX)

add_executable(app take_turns.cpp)

find_package(baton 0.1 REQUIRED)
target_link_libraries(app PRIVATE baton::client)
