/* The end of a step's tally. */
#ifndef TS_KERNELS_TALLY_H
#define TS_KERNELS_TALLY_H

#include "src/device/tally_log.h"
#include "src/kernels/box_change.h"

/* A GPU's thread would wait for each load in turn if stores came between them. */
PHYSICS void copy_in_batches(double *to, const double *from, int n)
{
    enum { BATCH = 32 };
    for (int first = 0; first < n; first += BATCH) {
        double batch[BATCH];
        UNROLL
        for (int k = 0; k < BATCH; k++)
            batch[k] = first + k < n ? from[first + k] : 0;
        UNROLL
        for (int k = 0; k < BATCH; k++)
            if (first + k < n)
                to[first + k] = batch[k];
    }
}

PHYSICS void log_tally(const ts_domain *d, int width)
{
    ts_live *live = d->live;
    const int32_t start = live->log_length;
    double *row = d->log + start;
    const double heat = live->heat;
    for (int word = 0, first = 0; word < TS_SUM_WORDS; word++, first += TS_SUMS) {
        const double atoms_heat = live->sum[first + TS_SUM_HEAT];
        copy_in_batches(row + word_in_row(width, word), live->sum + first, width);
        row[word_in_row(width, word) + width] = atoms_heat;
    }
    row[0] = heat;
    live->log_length = start + word_in_row(width, TS_SUM_WORDS);
}

/* One item. It puts the first launch->width sums to the uses in launch->variant, and clears them. */
PHYSICS void close_tally(const ts_domain *d, const ts_launch *launch, int32_t item, double *unused)
{
    (void)item, (void)unused;
    if (launch->variant & TS_AFTER_BOX_CHANGE)
        count_box_work(d);
    if (launch->variant & TS_BEFORE_BOX_CHANGE)
        prepare_box_change(d);
    if (launch->variant & TS_FOR_REPORT)
        log_tally(d, launch->width);
    for (int word = 0; word < TS_SUM_WORDS; word++)
        for (int k = 0; k < launch->width; k++)
            d->live->sum[word * TS_SUMS + k] = 0;
}

#endif
