/* Compiles the kernels for bonded terms and rigid groups over the includer's vectors, as ITEM_FORM. They call the
 * scalar formulas in loops over lanes, which the compiler turns into vector code. */
#ifndef TS_CPU_SIMD_ITEM_KERNELS_H
#define TS_CPU_SIMD_ITEM_KERNELS_H

#include "src/cpu/simd/group_kernels.h"
#include "src/cpu/simd/term_kernels.h"

const ts_item_form ITEM_FORM = {add_term_forces, tally_terms, move_groups};

#endif
