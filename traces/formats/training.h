/* A training step, as a user describes it who has no trace yet. */
#pragma once

#include "traces/formats/formats.h"

typedef struct rs_parallelism {
    int64_t size, bytes;
    int64_t calls; /* in each pass through a layer */
    int64_t overlaps;
} rs_parallelism;

typedef struct rs_training_step {
    int64_t layers, microbatches;
    rs_time forward, backward, optimizer; /* the first two for one layer and one microbatch */
    rs_parallelism tensor, pipeline, data, expert;
    int64_t sharded, expert_gradient_bytes;
} rs_training_step;

void rs_training_write(const rs_training_step *step, rs_trace_writer *writer);
