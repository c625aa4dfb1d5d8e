cmake_minimum_required(VERSION 3.20)
project(two_simulations C)

find_package(Tessera REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)

add_executable(two_simulations two_simulations.c)
target_link_libraries(two_simulations PRIVATE Tessera::tessera MPI::MPI_C m)
