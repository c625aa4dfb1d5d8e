# The shared library, which holds every folder's, and the program, which is run/cli linked to it.

# Tests link this statically. The linker leaves main.c out of a program that has a main of its own.
file(GLOB cli_sources CONFIGURE_DEPENDS run/cli/*.c)
add_library(tessera_cli STATIC ${cli_sources})
target_link_libraries(tessera_cli PUBLIC tessera_run)

set(exports ${PROJECT_BINARY_DIR}/libtessera.map)
add_custom_command(
  OUTPUT ${exports}
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DCLIENT=$<TARGET_FILE:tessera_cli> -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${exports} -P ${CMAKE_CURRENT_LIST_DIR}/exports.cmake
  DEPENDS tessera_cli ${CMAKE_CURRENT_LIST_DIR}/exports.cmake
  COMMENT "Listing what the library exports")

# run's objects draw what they need from the other folders' libraries.
add_library(libtessera SHARED $<TARGET_OBJECTS:tessera_run> ${exports})
add_library(Tessera::tessera ALIAS libtessera)
target_link_libraries(libtessera PRIVATE tessera_run PUBLIC MPI::MPI_C)
target_include_directories(libtessera INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/run/api>)
# Before 1.0, a minor version may change the interface.
set_target_properties(libtessera PROPERTIES OUTPUT_NAME tessera EXPORT_NAME tessera LINK_DEPENDS ${exports}
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# -Bsymbolic keeps calls inside the library direct.
target_link_options(libtessera PRIVATE LINKER:--version-script=${exports},-Bsymbolic,--as-needed)
if(NOT TESSERA_SANITIZE) # clang leaves the sanitizers' functions to the program
  target_link_options(libtessera PRIVATE LINKER:--no-undefined)
endif()

add_executable(tessera $<TARGET_OBJECTS:tessera_cli>)
target_link_libraries(tessera PRIVATE libtessera OpenMP::OpenMP_C PkgConfig::JANSSON Threads::Threads m)
target_link_options(tessera PRIVATE LINKER:--as-needed)
# A copy of the program takes the library that is beside it, if there is one.
set_target_properties(tessera PROPERTIES LINKER_LANGUAGE C BUILD_RPATH $ORIGIN)
