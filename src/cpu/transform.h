/* The CPU's Fourier transforms: entries of the back end's table, and their cost for the planner. */
#ifndef TS_CPU_TRANSFORM_H
#define TS_CPU_TRANSFORM_H

#include "src/device/backend.h"

ts_transform *ts_cpu_create_transform(ts_device *, const ts_transform_shape *);
void ts_cpu_destroy_transform(ts_device *, ts_transform **);
void ts_cpu_transform(ts_device *, ts_stream, ts_transform *, bool forward, ts_real *from, ts_real *to);
double ts_cpu_length_penalty(int length);

#endif
