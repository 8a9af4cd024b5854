/* One step of our text form, from its words. */
#pragma once

#include "traces/catalogue.h"
#include "traces/step.h"

typedef struct rs_written_step {
    rs_trace_step step;
    GArray *offsets; /* given by the caller, to hold the step's */
    int awaited;     /* how many words after a wait's first are names, which the caller must look up */
} rs_written_step;

/** @return the kind, or -1. */
int rs_parse_step_kind(const char *word, GError **error);

gboolean rs_parse_step(char **words, rs_catalogue *catalogue, int rank, rs_written_step *written, GError **error);
