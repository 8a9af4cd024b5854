/* Writing a trace in the compact form. Lanes may be written in any order, and each holds only a chunk in memory. */
#pragma once

#include "traces/coding.h"
#include "traces/trace.h"

typedef struct rs_trace_writer {
    rs_catalogue *catalogue;
    GPtrArray **lanes; /* of each rank */
    int descriptor, problem;
    uint64_t length;
} rs_trace_writer;

typedef struct rs_lane_writer {
    rs_trace_writer *writer;
    int rank, index;
    uint64_t operations, marks; /* so far */

    rs_coder coder;
    uint8_t *chunk;
    size_t used, capacity;
    uint64_t last_chunk;
    GQueue holes; /* those in the chunk, and then those in the file */
} rs_lane_writer;

/* A step that can still be changed: its kind's flags, and the fields that were left open. */
typedef struct rs_hole {
    rs_trace_step step;

    rs_lane_writer *lane;
    unsigned open;
    bool is_in_file;
    uint64_t offset;
    GList link;
} rs_hole;

/** The trace is kept in a temporary file, on the disk of @p beside unless that is NULL. */
rs_trace_writer *rs_trace_writer_new(const char *beside, GError **error);
void rs_trace_writer_free(rs_trace_writer *writer);

/** The catalogue must have its ranks by now. */
rs_lane_writer *rs_writer_lane(rs_trace_writer *writer, int rank, int index);

void rs_write_step(rs_lane_writer *lane, const rs_trace_step *step);

/** These write the usual small steps. A mark's number is returned, and no time is no step. */
uint64_t rs_write_mark(rs_lane_writer *lane, rs_time at);
void rs_write_wait(rs_lane_writer *lane, rs_moment moment, const rs_trace_step *like);
void rs_write_time(rs_lane_writer *lane, rs_step_kind kind, rs_time at, rs_time duration, int label);

static inline rs_moment rs_last_operation(const rs_lane_writer *lane) {
    return (rs_moment){RS_FINISH_OF, lane->rank, lane->index, lane->operations - 1, 0};
}

/** A step that has no offsets, whose fields with a bit in @p open are to come. A hole that is never filled stays as it
 *  was first written. */
rs_hole *rs_write_open_step(rs_lane_writer *lane, const rs_trace_step *step, unsigned open);

/** Write the hole's step as it is now, and free the hole. */
void rs_fill_hole(rs_hole *hole);

/** @return the trace, open for reading under @p name. The writer can then only be freed. */
rs_trace *rs_writer_finish(rs_trace_writer *writer, const char *name, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_trace_writer, rs_trace_writer_free)
