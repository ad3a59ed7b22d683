# Only the `fuzz` preset can link these. The others define them so that scripts/lint can read them.
#
# A target compiles single files of the shells, whose libraries would take far longer to build. No parser
# calls the rest of those libraries, so what refers to them is left unresolved.
function(baton_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(fuzz_${name} ${name}.cpp ${arg_SOURCES})
  target_link_libraries(fuzz_${name} PRIVATE baton_fuzz_driver ${arg_LIBRARIES})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer -no-pie LINKER:--unresolved-symbols=ignore-in-object-files)
endfunction()

add_library(baton_fuzz_driver OBJECT driver.cpp)
target_link_libraries(baton_fuzz_driver PUBLIC baton_net)

baton_add_fuzzer(wire SOURCES ${PROJECT_SOURCE_DIR}/client/core/zmtp.cpp)
baton_add_fuzzer(records
  SOURCES ${PROJECT_SOURCE_DIR}/broker/arbiter/witness_messages.cpp
  LIBRARIES baton_replica baton_msgpack OpenSSL::SSL nlohmann_json::nlohmann_json)
baton_add_fuzzer(text
  SOURCES ${PROJECT_SOURCE_DIR}/broker/arbiter/arbiter.cpp ${PROJECT_SOURCE_DIR}/client/src/arguments.cpp
  LIBRARIES CLI11::CLI11)
target_include_directories(fuzz_text PRIVATE ${PROJECT_SOURCE_DIR}/client/include)
set(parsers broker/gateway/bodies.cpp broker/http/gate.cpp broker/http/queries.cpp broker/http/text_filter.cpp
  client/src/arguments.cpp client/src/job_arguments.cpp client/src/named_options.cpp client/src/options.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
baton_add_fuzzer(requests SOURCES ${parsers} LIBRARIES PkgConfig::sodium nlohmann_json::nlohmann_json)
target_include_directories(fuzz_requests PRIVATE ${PROJECT_SOURCE_DIR}/client/include)
baton_add_fuzzer(broker SOURCES broker_rig.cpp broker_values.cpp LIBRARIES baton_replica)
