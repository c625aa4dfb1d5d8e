/* The search for one cluster's neighbours. */
#ifndef TS_CPU_CLUSTER_SEARCH_H
#define TS_CPU_CLUSTER_SEARCH_H

#include "src/cpu/device.h"

typedef struct {
    float low[3], high[3];
} ts_bounds;

/* What all clusters of one search share. */
typedef struct {
    ts_device *device;
    const ts_domain *domain;
    const ts_layout *layout;
    ts_search_slots slots;
    ts_bounds zone_bounds[TS_ZONES];
    int n_shifts, shift[TS_SHIFTS]; /* those in use */
    float shift_nm[TS_SHIFTS][3];   /* in the same order */
} ts_search;

/* The bounding box of the atoms in some slots; low exceeds high if there are none. */
ts_bounds ts_bounds_of_slots(const ts_layout *layout, int32_t first, int32_t end);

/* Appends the cluster's list to `chunk`, unless it is empty. False if memory ran out. */
bool ts_search_cluster(const ts_search *, ts_region, int32_t first_slot, ts_search_scratch *, ts_list_chunk *chunk);

#endif
