/* The parameters of pairs of types, split into the rows that SIMD lanes look up. */
#ifndef TS_CPU_TYPE_PAIRS_H
#define TS_CPU_TYPE_PAIRS_H

#include "src/cpu/device.h"

/* The table for the pass's potential. It is rebuilt after each search, since `lj_scale` changes just before one. */
bool ts_cpu_type_pairs(ts_device *, const ts_domain *, ts_pair_pass, ts_type_pairs *);

#endif
