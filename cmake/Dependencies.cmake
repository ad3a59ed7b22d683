find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)

# Debian's CMake package for msgpack asks for Boost, which the headers do not need.
find_path(BATON_MSGPACK_INCLUDE_DIR msgpack.hpp REQUIRED)
add_library(baton_msgpack INTERFACE)
target_include_directories(baton_msgpack SYSTEM INTERFACE ${BATON_MSGPACK_INCLUDE_DIR})
target_compile_definitions(baton_msgpack INTERFACE MSGPACK_NO_BOOST)

if(BATON_BUILD_PROGRAMS)
  find_package(spdlog REQUIRED)
  find_package(SQLite3 REQUIRED)
  find_package(ZLIB REQUIRED)
  find_package(CLI11 REQUIRED)
  find_package(tomlplusplus REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(OpenSSL REQUIRED)

  pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.71)
  find_package(CURL 7.68 REQUIRED)
  find_package(cppzmq REQUIRED)
endif()
