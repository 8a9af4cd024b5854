/* Steps as bytes. A step gives only the fields that differ from those of the last step of its kind on its lane. */
#pragma once

#include "traces/catalogue.h"
#include "traces/step.h"

/* A compact file is this line; chunks; the catalogue; and then the catalogue's offset and the last mark. */
#define RS_TRACE_MAGIC "\x89ranksim-trace "
#define RS_TRACE_LAST_MARK "\nwhole\n\x89"

/* A chunk is its lane's next chunk's offset (or 0) and its own length, in 8 bytes each, and then whole steps. */
enum { RS_CHUNK_HEADER_BYTES = 16, RS_TRAILER_BYTES = 16 };

/* All zeros is the start of a lane. */
typedef struct rs_coder {
    int64_t at, place; /* these run on through steps of all kinds */
    int64_t *last[RS_STEP_KINDS];
} rs_coder;

void rs_coder_clear(rs_coder *coder);

/* The most that a step takes, not counting its offsets; and then for each of those. */
enum { RS_MOST_STEP_BYTES = 8 + 10 * RS_STEP_FIELDS, RS_MOST_NUMBER_BYTES = 10 };

/** The first bytes of a step: its kind, and the fields that have a bit in @p open. Their length depends on nothing but
 *  @p open, so they can be written over. @return where they end. */
uint8_t *rs_encode_head(uint8_t *to, const rs_trace_step *step, unsigned open);

/** The whole step, with @p blocks listed blocks. @return where it ends. */
uint8_t *rs_encode_step(rs_coder *coder, uint8_t *to, const rs_trace_step *step, unsigned open, int blocks);

/** There must be RS_MOST_STEP_BYTES readable past @p end. Offsets go to @p offsets, which is made when needed.
 *  @return where the step ends, or NULL if it is not one that makes sense on @p rank. */
const uint8_t *rs_decode_step(rs_coder *coder, const uint8_t *from, const uint8_t *end, const rs_catalogue *catalogue,
                              int rank, rs_trace_step *step, GArray **offsets);
