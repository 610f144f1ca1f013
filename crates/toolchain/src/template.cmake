# Written by `kiln emit`, which will not replace this file once it is edited. Put changes in platform.cmake.
#
#   cmake -S . -B build && cmake --build build --parallel
cmake_minimum_required(VERSION 3.18)
project(kiln_program LANGUAGES CXX)

# SETTINGS

include("${CMAKE_CURRENT_SOURCE_DIR}/platform.cmake" OPTIONAL)

if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  list(APPEND KILN_OPTIONS ${KILN_CLANG_OPTIONS})
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND KILN_OPTIONS ${KILN_GCC_OPTIONS})
else()
  message(FATAL_ERROR "This code needs clang++, g++ or a compiler built on them, not ${CMAKE_CXX_COMPILER_ID}.")
endif()

if(KILN_KIND STREQUAL "EXECUTABLE")
  add_executable(kiln_program ${KILN_SOURCES} ${KILN_COLD_SOURCES})
else()
  add_library(kiln_program ${KILN_KIND} ${KILN_SOURCES} ${KILN_COLD_SOURCES})
  target_include_directories(kiln_program INTERFACE include)
endif()
set_target_properties(kiln_program PROPERTIES
  OUTPUT_NAME "${KILN_NAME}" PREFIX "" SUFFIX ""
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${KILN_SEARCH_PATH}")

# These follow the options of CMAKE_BUILD_TYPE, and so override them.
target_compile_options(kiln_program PRIVATE ${KILN_OPTIONS})
set_source_files_properties(${KILN_SOURCES} PROPERTIES COMPILE_OPTIONS "${KILN_OPTIMISATION}")
set_source_files_properties(${KILN_COLD_SOURCES} PROPERTIES COMPILE_OPTIONS "${KILN_COLD_OPTIMISATION}")

foreach(files KILN_LINKED_FILES KILN_RUNTIME)
  list(TRANSFORM ${files} PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/]")
endforeach()
# CMake may repeat a library on the linker's command line, so an object must not be given as one.
foreach(file IN LISTS KILN_LINKED_FILES)
  if(NOT file MATCHES "\\.a$")
    list(REMOVE_ITEM KILN_LINKED_FILES "${file}")
    set_source_files_properties("${file}" PROPERTIES EXTERNAL_OBJECT ON)
    target_sources(kiln_program PRIVATE "${file}")
  endif()
endforeach()
target_link_options(kiln_program PRIVATE ${KILN_LINK_OPTIONS})
target_link_directories(kiln_program PRIVATE lib)
target_link_libraries(kiln_program PRIVATE
  ${KILN_FIRST_LIBRARIES} ${KILN_LINKED_FILES} ${KILN_LINKED_NAMES} ${KILN_RUNTIME} ${KILN_LAST_LIBRARIES})

foreach(library IN LISTS KILN_BESIDE)
  add_custom_command(TARGET kiln_program POST_BUILD VERBATIM COMMAND "${CMAKE_COMMAND}" -E copy_if_different
    "${CMAKE_CURRENT_SOURCE_DIR}/${library}" "$<TARGET_FILE_DIR:kiln_program>")
endforeach()
