# What `cmake --install` puts under the prefix, which may be moved afterwards.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The program and the library remember where the libraries of others are, so a job need not load their modules.
set_target_properties(tessera libtessera PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(tessera PROPERTIES INSTALL_RPATH $ORIGIN/${lib_from_bin})
install(TARGETS tessera)
install(TARGETS libtessera EXPORT TesseraTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES run/api/tessera.h TYPE INCLUDE OPTIONAL)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Tessera)
install(EXPORT TesseraTargets NAMESPACE Tessera:: DESTINATION ${package})
configure_file(run/cmake/TesseraConfig.cmake.in CMakeFiles/TesseraConfig.cmake @ONLY)
write_basic_package_version_file(CMakeFiles/TesseraConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/CMakeFiles/TesseraConfig.cmake
              ${PROJECT_BINARY_DIR}/CMakeFiles/TesseraConfigVersion.cmake DESTINATION ${package})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(run/cmake/tessera.pc.in CMakeFiles/tessera.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/CMakeFiles/tessera.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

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
