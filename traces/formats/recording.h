/* A trace from what the recorder has left in each rank's spool file. */
#pragma once

#include "traces/formats/calls.h"
#include "traces/recorder/spool.h"

rs_trace *rs_trace_from_spool(const char *folder, const char *name, GError **error);

/* The rest is shared with recorded_calls.c. */

typedef struct rs_recorded_comm {
    int group; /* of both sides; it also gives the context */
    int member;
    const int *peers; /* the world's ranks of those that it sends to */
    int peer_count;
    bool has_two_sides;
    int persistent_collectives;
    GArray *epochs[2]; /* of a window: whom it has posted to, and started on */
} rs_recorded_comm;

typedef struct rs_recorded_rank {
    rs_calls calls;
    rs_catalogue *catalogue;
    GArray *comms, *offsets;
    GHashTable *persistent; /* by request: a copy of the event that made it, and its list */
} rs_recorded_rank;

void rs_write_recorded_call(rs_recorded_rank *rank, const rs_spooled *event, const int64_t *list);
