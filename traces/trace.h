/* A trace in the compact form, open for reading. Every other format is first converted to this one; formats/formats.h
 * opens them all.
 *
 * Reading does not change the rs_trace, so any number of lane readers, in any threads, may share one. Each holds only
 * one chunk in memory. */
#pragma once

#include "traces/coding.h"

typedef struct rs_trace {
    char *name; /* for messages */
    rs_catalogue *catalogue;
    int descriptor;
    uint64_t catalogue_offset; /* where the chunks end */
} rs_trace;

/* A cursor over one lane's steps. To start one, set the trace, the rank and the lane's index, and leave the rest zero.
 */
typedef struct rs_lane_reader {
    const rs_trace *trace;
    int rank, index;

    uint64_t steps; /* how many have been read */
    rs_step_coder coder;
    uint8_t *chunk;
    const uint8_t *next, *end; /* the part of the chunk that is still to be read */
    uint64_t next_chunk;       /* its offset in the file, or 0 after the last */
} rs_lane_reader;

/** Read the catalogue of the compact trace in @p descriptor. Steps are checked only as they are read. This takes over
 *  the descriptor, and closes it on failure. */
rs_trace *rs_trace_from_descriptor(int descriptor, const char *name, GError **error);
void rs_trace_free(rs_trace *trace);

/** Read the lane's next step. Its offsets are valid until the next call. If the trace has no places, the step's place
 *  is its number, from 1.
 *  @return false at the end of the lane, or false with @p error if the step is damaged. */
bool rs_read_step(rs_lane_reader *reader, rs_trace_step *step, GError **error);

/** The same without a copy. The reader owns the step, which lasts until the next call. @return NULL for false. */
const rs_trace_step *rs_next_step(rs_lane_reader *reader, GError **error);

/** Free the reader's buffers. This may be called more than once. */
void rs_lane_reader_clear(rs_lane_reader *reader);

/** Describe a step's @p place for a message, as "FILE:LINE" or the like. The caller frees the text. */
char *rs_trace_locate(const rs_trace *trace, int rank, int lane, int64_t place);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_trace, rs_trace_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rs_lane_reader, rs_lane_reader_clear)
