#ifndef TS_GPU_BACKEND_H
#define TS_GPU_BACKEND_H

#include "src/engine/backend.h"

/* Its `open` fails where there is no driver or no usable card. */
const ts_backend *ts_gpu_backend(void);

#endif
