# What `cpack` makes: a .tar.gz and a .deb of the installation.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME tessera)
set(CPACK_PACKAGE_CONTACT "The Tessera developers")
set(CPACK_PACKAGE_DESCRIPTION "Runs biomolecules, metals, liquids and polymers from GROMACS, Amber, CHARMM\nand LAMMPS files.")
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# dpkg-shlibdeps names the libraries, which leaves the launcher and what the scripts need.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also has the package run ldconfig
if(MPI_C_LIB_NAMES MATCHES mpich)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "mpich, python3")
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, python3")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-matplotlib)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-mdanalysis, bash-completion")
if(TESSERA_CUDA)
  # NVIDIA's package. It cannot be required, since many toolkits are installed without apt.
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", libcufft-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR}")
  string(APPEND CPACK_PACKAGE_DESCRIPTION "\nCompiled for ${gpus_served}.")
  if(NOT CMAKE_CUDA_ARCHITECTURES STREQUAL all_architectures)
    set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_BINARY_DIR}/CMakeFiles/few_gpus.cmake)
    file(WRITE ${CPACK_PRE_BUILD_SCRIPTS}
         "message(NOTICE \"Packing ${gpus_served} alone. The preset cuda has machine code for every supported GPU.\")\n")
  endif()
endif()

include(CPack)
