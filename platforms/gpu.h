/* What every GPU of a platform is like, as a processor. Its links are the node's. */
#pragma once

#include "platforms/document.h"

typedef struct rs_gpu {
    const char *model;
    uint64_t memory;
    int multiprocessors, cores; /* cores of one multiprocessor */
    int capability;             /* 90 for 9.0 */
    double frequency, memory_bandwidth;
    int64_t memory_latency;
    const cJSON *measured_kernels;
} rs_gpu;

/** @p document must outlive the result. */
rs_gpu rs_gpu_read(const rs_document *document);

/** The measured time of the kernel called @p name with @p threads in all, or -1 if the platform has none. */
int64_t rs_gpu_measured_time(const rs_gpu *gpu, const char *name, double threads);
