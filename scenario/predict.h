/* Predictions: one collective, started by all ranks at the same moment on an idle machine. */
#pragma once

#include "scenario/setup.h"

typedef enum rs_buffers { RS_BUFFERS_USUAL, RS_BUFFERS_HOST, RS_BUFFERS_DEVICE } rs_buffers;

typedef struct rs_question {
    rs_collective_kind kind;
    const GArray *sizes; /* of uint64_t, as the library's usual benchmark means them */
    const GArray *nodes; /* of uint64_t too; 0 is the platform's own count */
    rs_buffers buffers;
    bool all_algorithms;          /* a row for each, the fastest first */
    int group_size, group_stride; /* 0 if not given */
    const char *map_by;           /* or NULL */
    bool keeps_rows;              /* after a failure, the result has any rows that were finished, and needs clearing */
} rs_question;

/** On success the result needs rs_predictions_clear(). It changes only under rs_hold_off_rescue(), so a rescue can
 *  write the rows that are finished. */
gboolean rs_predict(const rs_setup *setup, const rs_question *question, rs_predictions *result, GError **error);
void rs_predictions_clear(rs_predictions *predictions);
