/* What a prediction is asked. */
#pragma once

#include "sim/collective_kind.h"

#include <glib.h>
#include <stdbool.h>

/* Where the data is. By default that is device memory for a GPU library, and host memory for MPI. */
typedef enum rs_buffers { RS_BUFFERS_USUAL, RS_BUFFERS_HOST, RS_BUFFERS_DEVICE } rs_buffers;

typedef struct rs_predict_options {
    rs_collective_kind kind;
    const GArray *sizes; /* of uint64_t, as the library's usual benchmark means them */
    const GArray *nodes; /* of uint64_t too; 0 stands for the platform's own count */
    rs_buffers buffers;
    bool all_algorithms;          /* give a row for each of the library's algorithms, the fastest first */
    int group_size, group_stride; /* of groups that all run at once; 0 if not given */
    const char *map_by;           /* as --map-by takes it, or NULL */
    bool keeps_rows;              /* after a failure, the result keeps the finished rows, and needs clearing */
} rs_predict_options;
