/* The bytes of the compact form, which docs/trace-format.md specifies.
 *
 * Steps are delta-coded. Each stores only the fields that differ from those of the last step of its kind on its lane,
 * as zigzag LEB128 differences. An open field, whose value is not known until later, takes a fixed 8 bytes instead, so
 * that it can be overwritten in place. */
#pragma once

#include "traces/catalogue.h"
#include "traces/step.h"

/* A file is a line that begins with the magic text, then the chunks, the catalogue, and a trailer. The trailer is the
 * catalogue's offset in 8 bytes, and the end mark. */
#define RS_TRACE_MAGIC "\x89ranksim-trace "
#define RS_TRACE_END_MARK "\nwhole\n\x89"

/* A chunk's header is the offset of its lane's next chunk (or 0) and its own length, in 8 bytes each. Whole steps
 * follow it. */
enum { RS_CHUNK_HEADER_BYTES = 16, RS_TRAILER_BYTES = 16 };

/* The values that a lane's next step is coded against. It is all zeros at the start of the lane. */
typedef struct rs_step_coder {
    int64_t at, place;                  /* of the last step of any kind */
    rs_trace_step *last[RS_STEP_KINDS]; /* the last step of each kind, less its open fields; or NULL */
    rs_trace_step *with_open_fields;    /* the last such step that was decoded, or NULL */
    GArray *offsets;                    /* the last that were decoded, or NULL */
} rs_step_coder;

void rs_step_coder_clear(rs_step_coder *coder);

/* A step takes at most RS_MOST_STEP_BYTES, plus RS_MOST_NUMBER_BYTES for each block that it lists. */
enum { RS_MOST_STEP_BYTES = 8 + 10 * RS_STEP_FIELDS, RS_MOST_NUMBER_BYTES = 10 };

/** Encode the head of a step: its kind, its flags, and the fields that have a bit in @p open. The head's length depends
 *  only on @p open, so it can be overwritten later. @return where it ends. */
uint8_t *rs_encode_head(uint8_t *to, const rs_trace_step *step, unsigned open);

/** Encode the whole step, including its head and @p blocks listed blocks. @return where it ends. */
uint8_t *rs_encode_step(rs_step_coder *coder, uint8_t *to, const rs_trace_step *step, unsigned open, int blocks);

/** Decode and validate the step at @p *from, and move that past it. The RS_MOST_STEP_BYTES after @p end must be
 *  readable. The coder owns the step and its offsets, which last until the next call. The caller may change its place.
 *  @return NULL if it is damaged or is not valid on @p rank. */
rs_trace_step *rs_decode_step(rs_step_coder *coder, const uint8_t **from, const uint8_t *end,
                              const rs_catalogue *catalogue, int rank);
