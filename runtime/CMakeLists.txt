# Also a project of its own, so that it can be built for another machine without truprof's libraries.
cmake_minimum_required(VERSION 3.18)
project(truprof-pg LANGUAGES C ASM)

include(CheckSymbolExists)
include(GNUInstallDirs)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(_dl_find_object dlfcn.h HAVE_DL_FIND_OBJECT)
check_symbol_exists(__x86_64__ "" TARGETS_X86_64)
check_symbol_exists(__aarch64__ "" TARGETS_AARCH64)
if(NOT HAVE_DL_FIND_OBJECT OR NOT (TARGETS_X86_64 OR TARGETS_AARCH64))
  message(WARNING "The -pg runtime is left out: it needs glibc 2.35 on x86-64 or aarch64")
  return()
endif()

# It becomes a part of other people's programs, which have no sanitizer.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  list(FILTER options EXCLUDE REGEX "sanitize")
  set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-O2 -fvisibility=hidden -ftls-model=initial-exec)
include_directories(. ../src)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

add_library(pg-objects OBJECT gmon_out.c objects.c process.c sampler.c store.c tables.c)
if(TARGETS_X86_64)
  target_sources(pg-objects PRIVATE x86_64/machine.c x86_64/mcount.S)
else()
  target_sources(pg-objects PRIVATE aarch64/machine.c)
  target_compile_options(pg-objects PRIVATE -fno-omit-frame-pointer -mno-outline-atomics)
endif()

add_library(pg-static STATIC $<TARGET_OBJECTS:pg-objects>)
add_library(pg-shared SHARED $<TARGET_OBJECTS:pg-objects> wrappers.c)
# Lazy binding would run the dynamic linker inside a signal handler.
target_link_options(pg-shared PRIVATE -Wl,-Bsymbolic -Wl,-z,now -Wl,-z,nodelete)
set_target_properties(pg-static pg-shared PROPERTIES OUTPUT_NAME truprof-pg)
install(TARGETS pg-static pg-shared DESTINATION ${CMAKE_INSTALL_LIBDIR})
