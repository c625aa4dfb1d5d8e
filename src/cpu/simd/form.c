#include "src/cpu/simd/form.h"

#include <stdlib.h>
#include <string.h>

enum { PORTABLE, AVX2, AVX512, FORMS };

static const ts_simd_form *widest_form_up_to(int limit)
{
#ifdef TS_HAS_AVX_FORMS
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512vl");
    if (limit >= AVX512 && has_avx512)
        return &ts_avx512_form;
    if (limit >= AVX2 && has_avx2)
        return &ts_avx2_form;
#else
    (void)limit;
#endif
    return &ts_portable_form;
}

ts_status ts_choose_simd_form(const ts_simd_form **form, ts_error *err)
{
    static const char *const names[FORMS] = {"portable", "avx2", "avx512"};
    const char *wanted = getenv("TESSERA_SIMD");
    int limit = FORMS - 1;
    while (wanted && *wanted && limit >= 0 && strcmp(wanted, names[limit]) != 0)
        limit--;
    if (limit < 0) {
        ts_fail(err, TS_BAD_INPUT, NULL, "TESSERA_SIMD is '%s', which is no instruction set", wanted);
        return ts_advise(err, "use avx512, avx2 or portable, or unset it");
    }
    *form = widest_form_up_to(limit);
    return TS_OK;
}
