/* Steps: what a trace holds for each lane. Most are operations, as they were before a transport or an algorithm was
 * chosen. docs/trace-format.md describes them. */
#pragma once

#include "sim/moment.h"
#include "sim/op.h"

/* These numbers, the order of the fields below, and the enumerations that they hold are all part of the format. */
typedef enum rs_step_kind {
    /* The operations, which have ordinals. */
    RS_STEP_SEND,
    RS_STEP_RECEIVE,
    RS_STEP_PROBE,
    RS_STEP_COPY,
    RS_STEP_ACCESS,
    RS_STEP_STORAGE,
    RS_STEP_COLLECTIVE,
    RS_STEP_KERNEL,
    RS_STEP_MEET,

    RS_STEP_COMPUTE,
    RS_STEP_IDLE, /* time that passed for some reason that is not known */
    RS_STEP_WAIT,
    RS_STEP_MARK,
    RS_STEP_CLAIM,
    RS_STEP_ENTER,
    RS_STEP_LEAVE,
    RS_STEP_KINDS
} rs_step_kind;

typedef enum rs_block_sizes {
    RS_EVEN_BLOCKS,
    RS_UNEVEN_BLOCKS, /* and this member knows only its own */
    RS_LISTED_BLOCKS,
    RS_GUESSED_BLOCKS, /* even, and the first member to arrive says how long */
    RS_BLOCK_SIZES
} rs_block_sizes;

enum { RS_STEP_FIELDS = 16, RS_OWN = -1, RS_MOST_UNITS = 16 };

typedef struct rs_trace_step {
    rs_step_kind kind;
    bool background, cancelled;
    union {
        int64_t fields[RS_STEP_FIELDS];
        struct {
            int64_t at;    /* when it began in the recorded run, if the trace is timed */
            int64_t place; /* in the file that it came from */
            int64_t label; /* in the catalogue; 0 for none */
            int64_t bytes;
            union {
                struct { /* send, receive, probe, claim, copy and access */
                    int64_t peer, tag, context, peer_memory, synchronous;
                    int64_t returned_bytes, pieces, is_block, lock;
                    int64_t turn; /* of a lock, from 1; for a claim, the message's new context */
                };
                struct { /* compute and idle */
                    int64_t duration;
                    int64_t unit;       /* of the rank, from 1, that does one thing at a time; or 0 */
                    int64_t is_polling; /* the compute has polls all through it */
                };
                struct { /* collective */
                    int64_t group, member, collective, root, block_sizes, counts_agree, operator_kind;
                };
                struct { /* kernel */
                    double instructions, traffic, share;
                    int64_t launches, block_threads, blocks, least;
                };
                struct { /* wait and meet */
                    int64_t number, moment;
                    int64_t rank, lane; /* or RS_OWN */
                    int64_t members;
                };
            };
            int64_t api, memory;
        };
    };
    const uint64_t *offsets; /* of listed blocks, as in rs_op */
} rs_trace_step;

G_STATIC_ASSERT(offsetof(rs_trace_step, memory) == offsetof(rs_trace_step, fields[RS_STEP_FIELDS - 1]));

#define RS_FIELD(name) ((int)((offsetof(rs_trace_step, name) - offsetof(rs_trace_step, fields)) / sizeof(int64_t)))
#define RS_FIELD_BIT(name) (1U << RS_FIELD(name))

/** How many blocks the offsets of a collective @p step list, in a group of @p members. */
static inline int rs_step_blocks(const rs_trace_step *step, int members) {
    return rs_listed_blocks((rs_collective_kind)step->collective, step->counts_agree, members);
}

#define RS_LARGEST_TRANSFER (INT64_C(1) << 50)

static inline bool rs_step_is_operation(rs_step_kind kind) {
    return kind < RS_STEP_COMPUTE;
}
