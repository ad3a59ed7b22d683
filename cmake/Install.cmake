# The shared library, and what `cmake --install` puts in place.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(baton_client_shared SHARED $<TARGET_OBJECTS:baton_client_static> $<TARGET_OBJECTS:baton_c>
  client/compatibility/functions_0_1.cpp)
baton_make_shareable(baton_client_shared)
# Link-time optimisation may part a .symver directive from its function.
set_source_files_properties(client/compatibility/functions_0_1.cpp PROPERTIES COMPILE_OPTIONS -fno-lto)
target_include_directories(baton_client_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(baton_client_shared INTERFACE cxx_std_20)
target_link_libraries(baton_client_shared PRIVATE baton_client_core baton_sockets)
set(version_script ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(baton_client_shared PRIVATE -Xlinker --version-script=${version_script} LINKER:-z,defs)
# SOVERSION never rises: docs/install.md says how old programs keep running.
set_target_properties(baton_client_shared PROPERTIES
  OUTPUT_NAME baton EXPORT_NAME client SOVERSION 0 VERSION ${PROJECT_VERSION} LINK_DEPENDS ${version_script})

# Builds all that is installed, and nothing else.
add_custom_target(baton_installable)
add_dependencies(baton_installable baton_client_shared)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/baton)
install(TARGETS baton_client_shared EXPORT baton)
install(DIRECTORY client/include/baton TYPE INCLUDE)
install(EXPORT baton NAMESPACE baton:: FILE batonTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(batonConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/batonConfig.cmake ${PROJECT_BINARY_DIR}/batonConfigVersion.cmake DESTINATION ${package_folder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
  OUTPUT_VARIABLE from_libdir_to_includedir)
configure_file(cmake/baton.pc.in baton.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/baton.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY client/go/ DESTINATION ${CMAKE_INSTALL_DATADIR}/baton/go)
install(FILES LICENSE TYPE DOC RENAME copyright)

if(NOT BATON_BUILD_PROGRAMS)
  return()
endif()

find_program(BATON_HELP2MAN help2man REQUIRED)

function(baton_install_program target name section)
  set(pages ${PROJECT_BINARY_DIR}/man/${name})
  set(generator ${PROJECT_SOURCE_DIR}/packaging/make-man-pages)
  add_custom_command(OUTPUT ${pages}/${name}.${section}.gz
    COMMAND ${generator} $<TARGET_FILE:${target}> ${section} ${pages} ${ARGN}
    DEPENDS baton_cli batond ${generator} VERBATIM)
  add_custom_target(${name}_man_pages ALL DEPENDS ${pages}/${name}.${section}.gz)
  add_dependencies(baton_installable ${name}_man_pages)
  install(TARGETS ${target})
  install(DIRECTORY ${pages}/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
  install(FILES packaging/completion.bash RENAME ${name}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endfunction()

baton_install_program(baton_cli baton 1)
baton_install_program(batond batond 8 witness)
install(DIRECTORY docs/ TYPE DOC)
install(FILES packaging/alerts.yml packaging/batond.toml packaging/gateway.toml packaging/relay.toml
  packaging/witness.toml
  DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)

include(cmake/Debian.cmake)
