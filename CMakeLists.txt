cmake_minimum_required(VERSION 3.18)
project(truprof VERSION 0.1.0 LANGUAGES C)

option(TRUPROF_TESTS "Build the unit tests" OFF)
option(TRUPROF_FUZZ "Instrument for libFuzzer, and build the fuzzer; needs clang" OFF)
option(TRUPROF_WERROR "Treat warnings as errors" OFF)
set(TRUPROF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE TRUPROF_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wvla
  -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers)
add_link_options(-Wl,--as-needed)
if(TRUPROF_WERROR)
  add_compile_options(-Werror)
endif()
if(TRUPROF_SANITIZE)
  add_compile_options(-O1 -fsanitize=${TRUPROF_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TRUPROF_SANITIZE})
endif()

if(TRUPROF_FUZZ)
  # A seeded run should repeat itself, and addresses and the stack's depth would vary with ASLR.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth)
  add_link_options(-no-pie)
endif()

# Writes NAME.inc with a line ROW(stem) for each source file that matches PATTERN, so that a new
# command or format is just a new file.
function(list_variants name pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set(rows "")
  foreach(file ${files})
    get_filename_component(stem ${file} NAME_WE)
    string(APPEND rows "ROW(${stem})\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "${rows}")
endfunction()
list_variants(commands src/cli/cmd_*.c)
list_variants(readers src/formats/read_*.c)
list_variants(writers src/formats/write_*.c)

file(GLOB viewer_files CONFIGURE_DEPENDS viewer/*)
add_custom_command(OUTPUT generated/viewer_assets.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/viewer
    -DOUTPUT=generated/viewer_assets.c -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${viewer_files} cmake/embed.cmake)

find_package(Threads REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(core STATIC ${sources} generated/viewer_assets.c)
target_include_directories(core PUBLIC src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(core PUBLIC
  elf zstd deflate lzma iberty Zydis m Threads::Threads ${CMAKE_DL_LIBS})

add_executable(truprof src/cli/main.c)
target_link_libraries(truprof core)

add_subdirectory(runtime)

include(cmake/install.cmake)

if(TRUPROF_FUZZ OR TRUPROF_TESTS)
  add_subdirectory(fuzz)
endif()

if(TRUPROF_TESTS)
  enable_testing()
  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/test_*.c)
  foreach(file ${unit_tests})
    get_filename_component(name ${file} NAME_WE)
    add_executable(${name} ${file})
    target_link_libraries(${name} core cmocka)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()
