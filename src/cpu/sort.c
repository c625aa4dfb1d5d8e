/* A stable radix sort, lowest digit first, and the running sum. */
#include "src/cpu/device.h"

#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

typedef struct {
    uint32_t *keys;
    int32_t *order; /* null stands for 0, 1, 2, ... */
} sequence;

typedef int32_t histogram[DIGITS];

/* Turns each worker's counts of these digits into those of all the workers before it. The row after the last worker's
 * gets the totals. */
static void accumulate_counts(histogram *counts, int n_workers, ts_span digits)
{
    int32_t total[DIGITS] = {0};
    for (int w = 0; w <= n_workers; w++)
        for (int32_t digit = digits.first; digit < digits.end; digit++) {
            const int32_t count = w < n_workers ? counts[w][digit] : 0;
            counts[w][digit] = total[digit];
            total[digit] += count;
        }
}

static void sort_by_digit(const ts_device *device, sequence from, sequence to, int32_t n, int low_bit, int bits,
                          histogram *counts)
{
    const int32_t n_digits = 1 << bits, *total = counts[device->n_workers];
    const uint32_t mask = (uint32_t)n_digits - 1;
    FOR_EACH_WORKER (w) {
        const ts_span keys = range_of_worker(device, w, n);
        memset(counts[w], 0, (size_t)n_digits * sizeof *counts[w]);
        for (int32_t i = keys.first; i < keys.end; i++)
            counts[w][from.keys[i] >> low_bit & mask]++;
    }
    FOR_EACH_WORKER (w)
        accumulate_counts(counts, device->n_workers, range_of_worker(device, w, n_digits));
    FOR_EACH_WORKER (w) {
        const ts_span keys = range_of_worker(device, w, n);
        int32_t *next_place = counts[w];
        for (int32_t digit = 0, lower_keys = 0; digit < n_digits; lower_keys += total[digit++])
            next_place[digit] += lower_keys;
        for (int32_t i = keys.first; i < keys.end; i++) {
            const int32_t place = next_place[from.keys[i] >> low_bit & mask]++;
            to.keys[place] = from.keys[i];
            to.order[place] = from.order ? from.order[i] : i;
        }
    }
}

void ts_cpu_sort(ts_device *device, const ts_layout *layout, int32_t n, int bits)
{
    const size_t bytes = ((size_t)device->n_workers + 1) * sizeof(histogram) + 2 * (size_t)n * sizeof(int32_t);
    if (!ts_cpu_reserve(device, &device->sort_scratch, bytes, "sorting atoms"))
        return;
    histogram *counts = device->sort_scratch.data;
    int32_t *spare = (int32_t *)(counts + device->n_workers + 1);
    const sequence targets[2] = {{layout->sorted_keys, layout->order}, {(uint32_t *)spare, spare + n}};

    sequence from = {layout->keys, NULL};
    int low_bit = 0;
    for (int passes_left = bits > 0 ? (bits + DIGIT_BITS - 1) / DIGIT_BITS : 1; passes_left > 0; passes_left--) {
        const int digit_bits = (bits - low_bit) / passes_left;
        const sequence to = targets[(passes_left - 1) % 2];
        sort_by_digit(device, from, to, n, low_bit, digit_bits, counts);
        from = to;
        low_bit += digit_bits;
    }
}

void ts_cpu_scan(ts_device *device, int32_t *values, int32_t n)
{
    int32_t before[device->n_workers + 1];
    FOR_EACH_WORKER (w) {
        const ts_span range = range_of_worker(device, w, n);
        int32_t total = 0;
        for (int32_t i = range.first; i < range.end; i++)
            total += values[i];
        before[w + 1] = total;
    }
    before[0] = 0;
    for (int w = 0; w < device->n_workers; w++)
        before[w + 1] += before[w];
    FOR_EACH_WORKER (w) {
        const ts_span range = range_of_worker(device, w, n);
        int32_t total = before[w];
        for (int32_t i = range.first; i < range.end; i++) {
            const int32_t value = values[i];
            values[i] = total;
            total += value;
        }
    }
    values[n] = before[device->n_workers];
}
