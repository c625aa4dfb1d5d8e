# `precision = double` and `reproducible = yes` are further instances of the engine, compiled from the same sources with
# other definitions. An instance's objects are linked into one, in which every name but that of its entry table is made
# local, so that all fit in one program.
function(add_engine_instance name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/device/*.c src/tables/*.c src/lists/*.c
       src/ewald/*.c src/cpu/*.c comm/*.c decomp/*.c run/step/*.c run/modules/*.c)
  list(FILTER sources EXCLUDE REGEX "/comm/(comm|placement)\\.c$")
  set(target tessera_${name})
  add_library(${target} OBJECT ${sources})
  target_link_libraries(${target} PRIVATE tessera_comm)
  target_compile_definitions(${target} PRIVATE TS_THIS_ENGINE=ts_${name}_engine ${ARGN})
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF)
  if("TS_REPRODUCIBLE" IN_LIST ARGN)
    # A compiler may fuse a pair's products one way in one loop, and another way in the next.
    set_target_properties(${target} PROPERTIES TESSERA_UNFUSED ON)
    target_compile_options(${target} PRIVATE "$<IF:$<COMPILE_LANGUAGE:CUDA>,-fmad=false,-ffp-contract=off;-Wno-psabi>")
  endif()
  if(TESSERA_CUDA)
    file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*.cu)
    target_sources(${target} PRIVATE ${gpu_sources})
    target_compile_definitions(${target} PRIVATE TS_WITH_CUDA)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-gnu-unique>)
    if(NOT "TS_DOUBLE" IN_LIST ARGN)
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${quick_floats}>")
    endif()
  endif()
  add_custom_command(
    OUTPUT ${name}_engine.o
    COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${name}_parts.o $<TARGET_OBJECTS:${target}>
    COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=ts_${name}_engine ${name}_parts.o ${name}_engine.o
    DEPENDS ${target} $<TARGET_OBJECTS:${target}>
    COMMAND_EXPAND_LISTS)
  target_sources(tessera_run PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_engine.o)
endfunction()

add_engine_instance(double TS_DOUBLE)
add_engine_instance(reproducible TS_REPRODUCIBLE)
add_engine_instance(reproducible_double TS_REPRODUCIBLE TS_DOUBLE)
