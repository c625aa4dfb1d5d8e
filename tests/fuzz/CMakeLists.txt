# The readers alone, instrumented. Nothing else in this build is of use.
file(GLOB_RECURSE readers CONFIGURE_DEPENDS ../../io/*.c ../../src/base/*.c ../../src/model/*.c)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_library(fuzzed STATIC ${readers} ../../comm/comm.c ../../run/cli/options.c harness.c extremes.c)
target_compile_options(fuzzed PUBLIC -O1 -gline-tables-only ${sanitizers})
target_compile_definitions(fuzzed PUBLIC TS_VERSION="${PROJECT_VERSION}")
target_include_directories(fuzzed SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(fuzzed PUBLIC PnetCDF::PnetCDF MPI::MPI_C HDF5::HDF5 ZLIB::ZLIB PkgConfig::INIH PkgConfig::JANSSON m)
target_link_options(fuzzed PUBLIC ${sanitizers} LINKER:--wrap=gzopen,--wrap=access,--undefined=LLVMFuzzerCustomMutator)

# Tracing comparisons takes half the time, and helps only with binary formats.
list(FILTER readers EXCLUDE REGEX "/trajectory/|netcdf|/coor\\.c")
set_source_files_properties(${readers} PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)

add_custom_target(fuzzers)
file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzzed)
  add_dependencies(fuzzers ${name})
endforeach()

# The command line names its commands, but none is run.
foreach(command run energy bench check inspect)
  target_link_options(fuzz_run_file PRIVATE LINKER:--defsym=ts_command_${command}=abort_command)
endforeach()
