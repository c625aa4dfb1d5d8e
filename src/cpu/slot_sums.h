/* Lets workers add to any slot's force, density or per-atom values without atomics. The first worker adds to the
 * domain's array, and each of the others to one of its own. A worker's reach is the list of the blocks of slots that it
 * adds to. Only those take memory and are merged, so the cost grows with the work and not with the number of
 * workers. */
#ifndef TS_CPU_SLOT_SUMS_H
#define TS_CPU_SLOT_SUMS_H

#include "src/cpu/device.h"

enum { TS_BLOCK_SLOTS = 64 };

typedef enum { TS_SLOT_FORCES, TS_SLOT_DENSITIES, TS_SLOT_BY_ATOM } ts_slot_array;

/* A flag for each block, all false, or null if memory ran out. ts_cpu_set_reach turns them into the worker's reach. */
bool *ts_cpu_block_flags(ts_device *, int worker, int32_t n_slots);
void ts_cpu_set_reach(ts_device *, int worker, int32_t n_slots, ts_slot_work);

/* One worker's part of a sum. The job's domain has the worker's own array in place of the one that is summed. */
typedef void ts_slot_task(const ts_device *, int worker, ts_force_job *, const void *context);

/* Runs the task on all workers, and merges what they added within their reach for this work. */
void ts_cpu_sum_by_slot(ts_device *, const ts_domain *, ts_slot_array, ts_slot_work, ts_slot_task *,
                        const void *context);

#endif
