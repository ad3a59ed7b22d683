set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
elseif(NOT ${CMAKE_PROJECT_NAME}_VERSION)
  # project() gives our version to a parent that has none.
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()

# Headers cost more to compile than our own code does, so a target's files are compiled as one batch, and
# their file-local names must differ. A file with compile options of its own is left out of the batch.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Options and messages are aggregates whose omitted fields mean "the default".
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees an overlap in every `"text" + std::string` (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(BATON_WERROR)
  add_compile_options(-Werror)
endif()
if(BATON_SANITIZE)
  add_compile_options(-fsanitize=${BATON_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BATON_SANITIZE})
endif()

add_compile_definitions(BATON_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

# baton_optimise_lightly(file...): for code off the hot path whose library is slow to optimise. Not -O0,
# since the linker may give the whole program such a file's copy of an inline function.
function(baton_optimise_lightly)
  if(CMAKE_BUILD_TYPE STREQUAL "Release")
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O1)
  endif()
endfunction()

# baton_make_shareable(target...): for code that goes into the shared library as well as into programs.
# Nothing in it can be interposed, so it is inlined and called as directly as a program's own code.
function(baton_make_shareable)
  foreach(target IN LISTS ARGN)
    set_target_properties(${target} PROPERTIES
      POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  endforeach()
endfunction()
