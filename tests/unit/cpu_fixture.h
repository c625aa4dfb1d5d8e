/* What the tests of the CPU back end share. */
#ifndef TS_TESTS_CPU_FIXTURE_H
#define TS_TESTS_CPU_FIXTURE_H

#include "src/device/backend.h"

#include <omp.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Scales a tolerance from single precision to the one at hand. */
#define FINER BY_PRECISION(1, 1e-7)

static const ts_backend *const cpu = &ts_cpu_backend;

enum { SIMD_FORMS = 3 };

/* Form 0 is the portable one. A processor that lacks a form runs the next lower. */
static inline ts_device *open_cpu(int form, int threads)
{
    static const char *const names[SIMD_FORMS] = {"portable", "avx2", "avx512"};
    ts_device *device = NULL;
    ts_error err = {0};
    setenv("TESSERA_SIMD", names[form], 1);
    omp_set_num_threads(threads);
    assert_int_equal(cpu->open(0, &device, &err), TS_OK);
    return device;
}

static inline void close_cpu(ts_device *device)
{
    ts_error err = {0};
    assert_int_equal(cpu->check(device, &err), TS_OK);
    cpu->close(&device);
    assert_null(device);
}

static inline uint32_t random_word(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

static inline double random_between(double low, double high)
{
    return low + (high - low) * random_word() * 0x1p-32;
}

#define assert_near(value, expected, tolerance)                                            \
    do {                                                                                   \
        if (!(fabs((double)(value) - (expected)) <= (tolerance)))                          \
            fail_msg("%s is %.9g, not %.9g", #value, (double)(value), (double)(expected)); \
    } while (0)

#endif
