file(GLOB fuzz_sources CONFIGURE_DEPENDS *.c)
if(TRUPROF_FUZZ)
  add_executable(fuzzer ${fuzz_sources})
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer
    -Wl,--wrap=open,--wrap=openat,--wrap=fopen,--wrap=pthread_create)
else()
  # Compiled all the same, for the compiler's warnings and for clang-tidy.
  add_library(fuzzer OBJECT ${fuzz_sources})
endif()
target_link_libraries(fuzzer core)
