# The libraries that Tessera needs. One message names all that are missing, with their packages.
include(FindPackageHandleStandardArgs)

set(missing "")
macro(need found what debian_package)
  if(NOT ${found})
    string(APPEND missing "  ${what}: ${debian_package}\n")
  endif()
endmacro()

# For clang CMake would choose lld, which cannot merge the objects of an instance of the engine.
find_program(GNU_LINKER NAMES ld.bfd ld)
need(GNU_LINKER "GNU ld" binutils)
set(CMAKE_LINKER ${GNU_LINKER})

find_package(PkgConfig)
need(PKG_CONFIG_FOUND "pkg-config" pkg-config)
find_package(MPI COMPONENTS C)
need(MPI_C_FOUND "MPI" "libopenmpi-dev or libmpich-dev")
find_package(OpenMP COMPONENTS C)
need(OpenMP_C_FOUND "OpenMP for ${CMAKE_C_COMPILER_ID}" "libomp-dev")
find_package(Threads REQUIRED)
find_package(ZLIB)
need(ZLIB_FOUND "zlib" zlib1g-dev)
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 COMPONENTS C)
if(HDF5_PROVIDES_PARALLEL) # HDF5 2.0 has a word of its own.
  set(HDF5_IS_PARALLEL ON)
endif()
need(HDF5_IS_PARALLEL "parallel HDF5" "libhdf5-openmpi-dev or libhdf5-mpich-dev")
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
need(RANDOM123_INCLUDE_DIR "Random123" librandom123-dev)

if(PKG_CONFIG_FOUND)
  pkg_check_modules(FFTW IMPORTED_TARGET fftw3f fftw3)
  need(FFTW_FOUND "FFTW in single and double precision" libfftw3-dev)
  pkg_check_modules(INIH IMPORTED_TARGET inih)
  need(INIH_FOUND "inih" libinih-dev)
  pkg_check_modules(JANSSON IMPORTED_TARGET jansson)
  need(JANSSON_FOUND "Jansson" libjansson-dev)
  if(TESSERA_TESTS)
    pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
    need(CMOCKA_FOUND "cmocka, unless -DTESSERA_TESTS=OFF" libcmocka-dev)
  endif()
endif()

add_library(PnetCDF::PnetCDF INTERFACE IMPORTED)
if(TESSERA_NETCDF)
  find_library(PnetCDF_LIBRARY pnetcdf)
  find_path(PNETCDF_INCLUDE_DIR pnetcdf.h)
  find_package_handle_standard_args(PnetCDF REQUIRED_VARS PnetCDF_LIBRARY PNETCDF_INCLUDE_DIR)
  need(PnetCDF_FOUND "PnetCDF, unless -DTESSERA_NETCDF=OFF" libpnetcdf-dev)
  target_link_libraries(PnetCDF::PnetCDF INTERFACE ${PnetCDF_LIBRARY})
  target_include_directories(PnetCDF::PnetCDF SYSTEM INTERFACE ${PNETCDF_INCLUDE_DIR})
  target_compile_definitions(PnetCDF::PnetCDF INTERFACE TS_WITH_NETCDF)
endif()

if(missing)
  message(FATAL_ERROR "These are missing, each with its package on Debian and Ubuntu:\n${missing}"
                      "Install them, or name their prefixes in CMAKE_PREFIX_PATH, and configure an empty folder. "
                      "See docs/installing.md.")
endif()

# A program with two MPI libraries in it may link, and then crashes in its first call of HDF5 or PnetCDF.
function(require_same_mpi what header call remedy)
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/same_mpi)
  file(WRITE ${probe}.c "#include <mpi.h>\n#include <${header}>\nint main(void) { return MPI_Init(0, 0) + ${call}; }\n")
  try_compile(links ${probe}_build ${probe}.c LINK_LIBRARIES ${ARGN} MPI::MPI_C COPY_FILE ${probe} OUTPUT_VARIABLE log)
  if(links)
    execute_process(COMMAND ldd ${probe} OUTPUT_VARIABLE log)
    string(REGEX MATCHALL "\tlibmpi(ch)?\\.so" loaded "${log}")
    list(LENGTH loaded n_loaded)
  endif()
  if(NOT links OR n_loaded GREATER 1)
    file(WRITE ${probe}.log "${log}")
    message(FATAL_ERROR "${what} does not work with the MPI of ${MPI_C_COMPILER}; see ${probe}.log. "
                        "Configure an empty folder with ${remedy}.")
  endif()
endfunction()

require_same_mpi("HDF5 ${HDF5_VERSION}" hdf5.h "H5Pset_fapl_mpio(0, MPI_COMM_SELF, MPI_INFO_NULL)"
                 "HDF5_ROOT set to an HDF5 that was built for it" HDF5::HDF5)
if(TESSERA_NETCDF)
  require_same_mpi(${PnetCDF_LIBRARY} pnetcdf.h "ncmpi_open(MPI_COMM_SELF, \"\", 0, MPI_INFO_NULL, 0)"
                   "a PnetCDF that was built for it in CMAKE_PREFIX_PATH, or with -DTESSERA_NETCDF=OFF" PnetCDF::PnetCDF)
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/same_mpi)
  try_compile(pnetcdf_is_pic ${probe}_build ${probe}.c COMPILE_DEFINITIONS -fPIC LINK_OPTIONS -shared
              LINK_LIBRARIES PnetCDF::PnetCDF MPI::MPI_C)
  if(NOT pnetcdf_is_pic)
    message(FATAL_ERROR "${PnetCDF_LIBRARY} cannot go into a shared library. Configure an empty folder with a PnetCDF "
                        "that was built with --enable-shared or --with-pic, or with -DTESSERA_NETCDF=OFF.")
  endif()
endif()
