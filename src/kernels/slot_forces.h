/* The force on a slot, while it is being summed and afterwards.
 *
 * On a GPU, atomics on doubles would take twice the L2 cache's time. So a reproducible instance in mixed precision sums
 * nearly all forces in 32-bit fixed point, with a coarser quantum. Forces too large for that are summed as doubles, and
 * their slots are marked. */
#ifndef TS_KERNELS_SLOT_FORCES_H
#define TS_KERNELS_SLOT_FORCES_H

#include "src/kernels/atomics.h"

#if defined(__CUDACC__) && TS_GPU_SUMS_INTEGERS
#define SUMS_INTEGERS 1
#define FORCE64_MARK (1ULL << 32)

/* NaN for a sum that is half way to overflowing. */
PHYSICS double force32_component(const ts_domain *d, int32_t quanta)
{
    return abs(quanta) < 1 << 30 ? (double)d->scale32.quantum * quanta : NAN;
}

PHYSICS int32_t upper_half(uint64_t word)
{
    return (int32_t)((word - (int32_t)word) >> 32);
}

PHYSICS ts_force slot_force(const ts_domain *d, int32_t slot)
{
    const ts_force32 sum32 = d->force32[slot];
    const ts_force sum64 = upper_half(sum32.word[1]) ? d->force[slot] : ts_force{};
    return {{sum64.f[0] + force32_component(d, (int32_t)sum32.word[0]),
             sum64.f[1] + force32_component(d, upper_half(sum32.word[0])),
             sum64.f[2] + force32_component(d, (int32_t)sum32.word[1])}};
}

PHYSICS void set_slot_force(const ts_domain *d, int32_t slot, ts_force force)
{
    d->force[slot] = force;
    d->force32[slot] = {{0, force.f[0] != 0 || force.f[1] != 0 || force.f[2] != 0 ? FORCE64_MARK : 0}};
}

PHYSICS bool has_force64(const ts_domain *d, int32_t slot)
{
    return upper_half(d->force32[slot].word[1]);
}

/* It is always safe to pass true for `uses_force64`. It is an argument because a load here would wait for the caller's
 * stores. */
PHYSICS void clear_slot_force(const ts_domain *d, int32_t slot, bool uses_force64)
{
    if (uses_force64)
        d->force[slot] = {};
    d->force32[slot] = {};
}
#else
#define SUMS_INTEGERS 0

PHYSICS ts_force slot_force(const ts_domain *d, int32_t slot)
{
    return d->force[slot];
}

PHYSICS void set_slot_force(const ts_domain *d, int32_t slot, ts_force force)
{
    d->force[slot] = force;
}

PHYSICS bool has_force64(const ts_domain *d, int32_t slot)
{
    (void)d, (void)slot;
    return true;
}

PHYSICS void clear_slot_force(const ts_domain *d, int32_t slot, bool uses_force64)
{
    (void)uses_force64;
    const ts_force none = {{0, 0, 0, 0}};
    d->force[slot] = none;
}
#endif

PHYSICS void add_summed_slot_force(const ts_domain *d, int32_t slot, ts_accumulator x, ts_accumulator y,
                                   ts_accumulator z)
{
#if SUMS_INTEGERS
    atomicAdd(&d->force32[slot].word[1], FORCE64_MARK);
#endif
    add_summed_force(&d->force[slot], x, y, z);
}

PHYSICS void add_slot_force(const ts_domain *d, int32_t slot, ts_real x, ts_real y, ts_real z)
{
    add_summed_slot_force(d, slot, QUANTISED(TS_QUANTUM, x), QUANTISED(TS_QUANTUM, y), QUANTISED(TS_QUANTUM, z));
}

#endif
