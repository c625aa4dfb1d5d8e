/* The force on a slot, while it is being summed and afterwards.
 *
 * On a card, atomics on doubles would take twice the L2 cache's time. So a reproducible instance in mixed precision
 * sums the weak forces, which are nearly all, as integers of a coarser grain, and only marks the slots with others. */
#ifndef TS_KERNELS_SLOT_FORCES_H
#define TS_KERNELS_SLOT_FORCES_H

#include "src/kernels/atomics.h"

#if defined(__CUDACC__) && TS_CARDS_SUM_INTEGERS
#define SUMS_INTEGERS 1
#define STRONG_MARK (1ULL << 32)

/* NaN for a sum that is half way to overflowing. */
PHYSICS double weak_component(const ts_domain *d, int32_t grains)
{
    return abs(grains) < 1 << 30 ? (double)d->weak.grain * grains : NAN;
}

PHYSICS int32_t upper_half(uint64_t word)
{
    return (int32_t)((word - (int32_t)word) >> 32);
}

PHYSICS ts_force slot_force(const ts_domain *d, int32_t slot)
{
    const ts_weak_force weak = d->weak_force[slot];
    const ts_force strong = upper_half(weak.word[1]) ? d->force[slot] : ts_force{};
    return {{strong.f[0] + weak_component(d, (int32_t)weak.word[0]),
             strong.f[1] + weak_component(d, upper_half(weak.word[0])),
             strong.f[2] + weak_component(d, (int32_t)weak.word[1])}};
}

PHYSICS void set_slot_force(const ts_domain *d, int32_t slot, ts_force force)
{
    d->force[slot] = force;
    d->weak_force[slot] = {{0, force.f[0] != 0 || force.f[1] != 0 || force.f[2] != 0 ? STRONG_MARK : 0}};
}

PHYSICS bool has_strong_force(const ts_domain *d, int32_t slot)
{
    return upper_half(d->weak_force[slot].word[1]);
}

/* `is_strong` may always be true. It is passed in since a load here would wait for the caller's stores. */
PHYSICS void clear_slot_force(const ts_domain *d, int32_t slot, bool is_strong)
{
    if (is_strong)
        d->force[slot] = {};
    d->weak_force[slot] = {};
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

PHYSICS bool has_strong_force(const ts_domain *d, int32_t slot)
{
    (void)d, (void)slot;
    return true;
}

PHYSICS void clear_slot_force(const ts_domain *d, int32_t slot, bool is_strong)
{
    (void)is_strong;
    const ts_force none = {{0, 0, 0, 0}};
    d->force[slot] = none;
}
#endif

PHYSICS void add_summed_slot_force(const ts_domain *d, int32_t slot, ts_accumulator x, ts_accumulator y,
                                   ts_accumulator z)
{
#if SUMS_INTEGERS
    atomicAdd(&d->weak_force[slot].word[1], STRONG_MARK);
#endif
    add_summed_force(&d->force[slot], x, y, z);
}

PHYSICS void add_slot_force(const ts_domain *d, int32_t slot, ts_real x, ts_real y, ts_real z)
{
    add_summed_slot_force(d, slot, IN_GRAINS(TS_GRAIN, x), IN_GRAINS(TS_GRAIN, y), IN_GRAINS(TS_GRAIN, z));
}

#endif
