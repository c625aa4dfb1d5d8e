/* What lets one formula compile as scalar C, as SIMD C and as CUDA. */
#ifndef TS_PHYSICS_PORTABLE_H
#define TS_PHYSICS_PORTABLE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define PHYSICS static __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define ALIGNED_16 __align__(16)
#else
#ifdef __SANITIZE_ADDRESS__ /* inlined and instrumented, the kernels take minutes to compile */
#define PHYSICS static inline
#else
#define PHYSICS static inline __attribute__((always_inline))
#endif
#define UNROLL _Pragma("GCC unroll 16")
#define ALIGNED_16 __attribute__((aligned(16)))
#endif

/* The type that forces are computed in, and the type that they are summed in. */
typedef float ts_real;
typedef float ts_accumulator;

#endif
