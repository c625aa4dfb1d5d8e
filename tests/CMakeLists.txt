file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tessera_run PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# The end-to-end tests find these by the program's path.
add_executable(damage_checkpoint faults/damage_checkpoint.c)
target_link_libraries(damage_checkpoint PRIVATE tessera_io)
foreach(shim faulty_disk short_memory faulty_mpi faulty_network)
  add_library(${shim} MODULE faults/${shim}.c)
  target_compile_options(${shim} PRIVATE -fno-sanitize=all)
  target_link_options(${shim} PRIVATE -fno-sanitize=all)
  target_link_libraries(${shim} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
add_library(count_messages MODULE messages/count_messages.c)
foreach(shim faulty_mpi faulty_network count_messages)
  target_link_libraries(${shim} PRIVATE MPI::MPI_C)
endforeach()
add_executable(try_delivery messages/try_delivery.c)
target_link_libraries(try_delivery PRIVATE tessera_comm)

# The program with one more module. Its list takes the place of the library's, which the linker then leaves out.
add_executable(tessera_with_counter counter/counter.c)
target_link_libraries(tessera_with_counter PRIVATE tessera_cli)
add_module_kernels(tessera_with_counter counter/counter_kernels.h)

# The distribution's Python, since that is where its packages of pytest and h5py go.
find_program(TESSERA_PYTHON python3 HINTS /usr/bin)
file(GLOB end_to_end_tests CONFIGURE_DEPENDS end_to_end/test_*.py)
foreach(source ${end_to_end_tests})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME end_to_end/${name} COMMAND ${TESSERA_PYTHON} -m pytest ${source})
endforeach()

# The slowest start first, so that no core is left with one of them at the end.
foreach(name stalls changing_box library folders reproducible)
  set_tests_properties(end_to_end/test_${name} PROPERTIES COST 1000)
endforeach()

# Only the slow unwinder gets from a leak in a plug-in of Open MPI back to a library that can be named.
# Up to gcc 13 and clang 16, LeakSanitizer's interception of __tls_get_addr misreads some blocks, and it crashes on them.
set(leak_options print_suppressions=0:fast_unwind_on_malloc=0:intercept_tls_get_addr=0)
get_directory_property(all_tests TESTS)
set(environment
  TESSERA=$<TARGET_FILE:tessera>
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/library_leaks.txt:${leak_options})
set_tests_properties(${all_tests} PROPERTIES ENVIRONMENT "${environment}")
