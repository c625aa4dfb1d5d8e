# Compiler flags for the SIMD forms of the CPU kernels.
