# What `cmake --install` puts under the prefix, which may be moved afterwards.
include(GNUInstallDirs)

# The program remembers where its libraries are, so a job need not load their modules.
set_target_properties(tessera PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tessera)

# The scripts import each other by their places in run/, so those are kept, and the commands are links to them.
set(scripts ${CMAKE_INSTALL_DATADIR}/tessera)
install(DIRECTORY run/cluster run/examples DESTINATION ${scripts} USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(PROGRAMS run/plot DESTINATION ${scripts})
install(FILES run/plotting.py DESTINATION ${scripts})
file(RELATIVE_PATH scripts_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/tessera)
foreach(script plot cluster/scaling)
  cmake_path(GET script FILENAME name)
  file(CREATE_LINK ${scripts_from_bin}/${script} ${PROJECT_BINARY_DIR}/CMakeFiles/tessera-${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/CMakeFiles/tessera-${name} TYPE BIN)
endforeach()

install(FILES ${PROJECT_BINARY_DIR}/tessera.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/tessera.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME tessera)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tessera)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tessera)
