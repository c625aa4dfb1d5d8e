/* A CPU's loop over items, and how they add to a worker's sums. In a reproducible instance each adds to zeros of its
 * own first, so that its part is the same wherever it is computed, and that is split between a sum and its carry. */
#ifndef TS_DEVICE_ITEM_LOOP_H
#define TS_DEVICE_ITEM_LOOP_H

#include "src/device/kernel_list.h"

#include <stddef.h>

/* `sum` is one of a worker's or of the domain's. */
PHYSICS void add_to_sum(double *sum, double value)
{
    for (int word = 0; word < TS_SUM_WORDS; word++)
        sum[(ptrdiff_t)word * TS_SUMS] += word_of_sum(value, word);
}

/* Runs one item's statement, which gets an array named `sum` and adds to its first n. Those end up in `sums`. */
#ifdef TS_REPRODUCIBLE
#define TALLY_ITEM(sums, n, statement)            \
    do {                                          \
        double sum[(n) + 1] = {0};                \
        statement;                                \
        for (int k_ = 0; k_ != (n); k_++)         \
            if (sum[k_] != 0)                     \
                add_to_sum((sums) + k_, sum[k_]); \
    } while (0)
#else
#define TALLY_ITEM(sums, n, statement) \
    do {                               \
        double *const sum = (sums);    \
        statement;                     \
    } while (0)
#endif

/* Defines the ts_item_loop `loop_name` over a step kernel. */
#define TS_DEFINE_ITEM_LOOP(name, first_sum, n, ...)                                                           \
    static void loop_##name(const ts_domain *restrict domain, const ts_launch *restrict launch, int32_t first, \
                            int32_t end, double *restrict sums)                                                \
    {                                                                                                          \
        for (int32_t item = first; item < end; item++)                                                         \
            TALLY_ITEM(sums + (first_sum), n, name(domain, launch, item, sum));                                \
    }

#endif
