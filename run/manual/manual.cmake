# What is generated from the program's tables of options and keys. The writer does not start MPI, so it runs on any node.
file(GLOB manual_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_executable(write_manual ${manual_sources})
target_link_libraries(write_manual PRIVATE tessera_cli)

add_custom_command(
  OUTPUT tessera.1 tessera.bash
  COMMAND write_manual man > tessera.1
  COMMAND write_manual completion > tessera.bash
  DEPENDS write_manual)
add_custom_target(manual ALL DEPENDS tessera.1 tessera.bash)

add_custom_target(
  update_run_file_page
  COMMAND write_manual keys < ${PROJECT_SOURCE_DIR}/docs/run-file.md > run-file.md
  COMMAND ${CMAKE_COMMAND} -E copy run-file.md ${PROJECT_SOURCE_DIR}/docs/run-file.md)
