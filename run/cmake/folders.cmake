# add_folder(FOLDER [USES FOLDER...] [LIBRARIES LIBRARY...]) makes the library tessera_FOLDER from the sources in a
# folder. Its build fails if one of its files includes a header of a folder that it does not use.
function(add_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h ${folder}/*.cu ${folder}/*.cuh)

  set(check ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)
  add_custom_command(
    OUTPUT ${folder}_includes.checked
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDER=${folder} "-DUSES=${arg_USES}" -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch ${folder}_includes.checked
    DEPENDS ${files} ${check}
    COMMENT "Checking what ${folder} includes"
    VERBATIM)
  # A target of its own, since a library's own commands would hold up its files until all that it uses is built.
  add_custom_target(check_${folder} DEPENDS ${folder}_includes.checked)

  # These are clients of the libraries.
  file(GLOB_RECURSE clients run/cli/* run/manual/* run/examples/*)
  list(REMOVE_ITEM files ${clients})
  add_library(tessera_${folder} STATIC ${files})
  add_dependencies(tessera_${folder} check_${folder})
  # A build without CUDA has gpu's header, and no library for it.
  list(TRANSFORM arg_USES REPLACE ".+" "$<TARGET_NAME_IF_EXISTS:tessera_\\0>")
  target_link_libraries(tessera_${folder} PUBLIC ${arg_LIBRARIES} ${arg_USES})
endfunction()
