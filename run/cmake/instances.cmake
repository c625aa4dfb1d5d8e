# The engine has four instances, compiled from the same sources with other definitions: one for each choice of
# `precision` and `reproducible`. The base instance is in the folders' libraries, where the unit tests reach it.
if(TESSERA_INSTANCE STREQUAL all)
  set(further_instances ${all_instances})
  list(POP_FRONT further_instances base_instance)
elseif(TESSERA_INSTANCE IN_LIST all_instances)
  set(base_instance ${TESSERA_INSTANCE})
  set_property(SOURCE run/simulation.c APPEND PROPERTY COMPILE_DEFINITIONS TS_SOLE_INSTANCE="${base_instance}")
else()
  list(JOIN all_instances ", " choices)
  message(FATAL_ERROR "TESSERA_INSTANCE is \"${TESSERA_INSTANCE}\"; choose all, or one of ${choices}.")
endif()

function(compile_for_instance target instance)
  target_compile_definitions(${target} PRIVATE TS_THIS_ENGINE=ts_${instance}_engine)
  if(instance MATCHES double)
    target_compile_definitions(${target} PRIVATE TS_DOUBLE)
  else()
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-ftz=true;-prec-div=false;-prec-sqrt=false>")
  endif()
  if(instance MATCHES reproducible)
    target_compile_definitions(${target} PRIVATE TS_REPRODUCIBLE)
    # A compiler may fuse a pair's products one way in one loop, and another way in the next.
    set_target_properties(${target} PROPERTIES TESSERA_UNFUSED ON)
    target_compile_options(${target} PRIVATE "$<IF:$<COMPILE_LANGUAGE:CUDA>,-fmad=false,-ffp-contract=off;-Wno-psabi>")
  endif()
  # Unique symbols cannot be made local.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-gnu-unique>)
endfunction()

# Adds to a target one CUDA file for each header of a module's kernels.
function(add_cuda_for_headers target)
  if(NOT TESSERA_CUDA)
    return()
  endif()
  foreach(header IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH header NORMALIZE)
    cmake_path(RELATIVE_PATH header BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    cmake_path(REPLACE_EXTENSION header .cu OUTPUT_VARIABLE source)
    set(source ${PROJECT_BINARY_DIR}/generated/${source})
    file(CONFIGURE OUTPUT ${source} CONTENT "#include \"gpu/module_kernel.cuh\"\n#include \"${header}\"\n")
    target_sources(${target} PRIVATE ${source})
  endforeach()
endfunction()

# add_module_kernels(TARGET HEADER...) gives a test's program the GPU's form of further modules' kernels.
function(add_module_kernels target)
  compile_for_instance(${target} ${base_instance})
  add_cuda_for_headers(${target} ${ARGN})
endfunction()

file(GLOB module_kernels CONFIGURE_DEPENDS run/modules/*_kernels.h)

foreach(folder src comm decomp gpu run)
  if(TARGET tessera_${folder})
    compile_for_instance(tessera_${folder} ${base_instance})
  endif()
endforeach()
add_cuda_for_headers(tessera_run ${module_kernels})

# A further instance's objects are linked into one, in which every name but that of its entry table is made local, so
# that all fit in one library.
# The slow files come first, so that no core is left with one of them at the end.
file(GLOB_RECURSE slow_sources CONFIGURE_DEPENDS src/cpu/*.c)
if(TESSERA_CUDA)
  file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*.cu)
  list(PREPEND slow_sources ${gpu_sources})
endif()
file(GLOB_RECURSE quick_sources CONFIGURE_DEPENDS src/device/*.c src/tables/*.c src/lists/*.c src/ewald/*.c comm/*.c
     decomp/*.c run/step/*.c run/modules/*.c)
file(GLOB entry_table CONFIGURE_DEPENDS run/instance*.c)
set(instance_sources ${slow_sources} ${quick_sources} ${entry_table})
list(FILTER instance_sources EXCLUDE REGEX "/(comm/(comm|delivery|placement|totals|watchdog)\\.c|gpu/cub_calls\\.cu)$")
foreach(instance IN LISTS further_instances)
  set(target tessera_${instance})
  add_library(${target} OBJECT ${instance_sources})
  target_link_libraries(${target} PRIVATE tessera_io)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  compile_for_instance(${target} ${instance})
  if(TESSERA_CUDA)
    target_compile_definitions(${target} PRIVATE TS_WITH_CUDA)
  endif()
  add_cuda_for_headers(${target} ${module_kernels})
  add_custom_command(
    OUTPUT ${instance}_engine.o
    COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${instance}_engine.o $<TARGET_OBJECTS:${target}>
    COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=ts_${instance}_engine ${instance}_engine.o
    DEPENDS ${target} $<TARGET_OBJECTS:${target}>
    COMMAND_EXPAND_LISTS)
  target_sources(tessera_run PRIVATE ${PROJECT_BINARY_DIR}/${instance}_engine.o)
endforeach()
