find_package(Threads REQUIRED)
find_package(cppzmq REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Debian's CMake package for msgpack asks for Boost, which the headers do not need.
find_path(MSGPACK_INCLUDE_DIR msgpack.hpp REQUIRED)
add_library(baton_msgpack INTERFACE)
target_include_directories(baton_msgpack SYSTEM INTERFACE ${MSGPACK_INCLUDE_DIR})
target_compile_definitions(baton_msgpack INTERFACE MSGPACK_NO_BOOST)
