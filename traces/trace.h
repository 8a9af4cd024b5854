/* A trace in the compact form, open for reading. Every other format is first turned into this one. */
#pragma once

#include "traces/coding.h"

typedef struct rs_trace {
    char *name;
    rs_catalogue *catalogue;
    int descriptor;
    uint64_t catalogue_offset;
} rs_trace;

/* Set the first three, and leave the rest as zeros. */
typedef struct rs_lane_reader {
    const rs_trace *trace;
    int rank, index;

    uint64_t steps; /* so far */
    rs_coder coder;
    uint8_t *chunk;
    const uint8_t *next, *end;
    uint64_t next_chunk;
    GArray *offsets;
} rs_lane_reader;

/** The trace takes over @p descriptor, even if it fails. */
rs_trace *rs_trace_from_descriptor(int descriptor, const char *name, GError **error);
void rs_trace_free(rs_trace *trace);

/** The step's offsets last until the next is read. Where the trace has no places, a step's is its number from 1.
 *  @return false at the lane's end, or with @p error. */
bool rs_read_step(rs_lane_reader *reader, rs_trace_step *step, GError **error);
void rs_lane_reader_clear(rs_lane_reader *reader);

/** As "FILE:LINE" or the like. */
char *rs_trace_locate(const rs_trace *trace, int rank, int lane, int64_t place);

/** Write the text form if @p path is "-" or ends in .txt, and otherwise the compact one. */
gboolean rs_trace_save(const rs_trace *trace, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_trace, rs_trace_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rs_lane_reader, rs_lane_reader_clear)
