/* Schedules: what each member of a collective sends, round by round, worked out on demand.
 *
 * An algorithm plans a few phases. A phase is a pattern of rounds among a rank set. In a round a member posts its
 * receives and sends, waits for them all, and combines what it received. Messages pair up by phase and round, so every
 * member must plan the same number of phases, even those in which it takes no part.
 *
 * Data is counted in units: blocks where the collective has them, and otherwise bytes. A phase divides its units into
 * one part for each position of its rank set. */
#pragma once

#include "models/collectives/rank_set.h"
#include "models/symmetry.h"
#include "sim/collective_kind.h"

#include <stdint.h>

struct rs_call;
struct rs_machine;

/** The algorithm that the library on @p machine uses for one stage of a hierarchical algorithm. */
typedef const struct rs_algorithm *rs_stage_chooser(const struct rs_machine *machine, const struct rs_call *stage);

/* One member's arguments to a collective. */
typedef struct rs_call {
    rs_collective_kind kind;
    int size, member, root;
    uint64_t bytes; /* of the vector, or of one block */
    rs_operator_kind operator_kind;
    bool uneven;
    bool is_block_form;               /* it is MPI_Reduce_scatter_block, for which libraries have rules of their own */
    bool is_nonblocking;              /* as MPI_Iallreduce is */
    const uint64_t *offsets;          /* of uneven blocks, if this member knows them */
    const rs_layout *layout;          /* NULL for a choice of algorithm that is blind to the nodes */
    rs_stage_chooser *choose_stage;   /* NULL if there is no library, which gives each stage its textbook algorithm */
    const struct rs_machine *machine; /* for choose_stage */
} rs_call;

/* A range of units, which may wrap round. In an all-to-all, block i is the one that travels i members onwards. */
typedef struct rs_units {
    uint64_t first, count;
    uint64_t mask; /* only the units whose numbers have these bits */
} rs_units;

/* What a receiver does with the data: copy it into place, or reduce it with its own. */
typedef enum rs_action { RS_REPLACE, RS_COMBINE } rs_action;

typedef struct rs_send {
    int to; /* a member */
    rs_units units;
    rs_action action; /* of the receiver */
} rs_send;

/* What one member does in one round. All zeros is an empty round. */
typedef struct rs_round {
    rs_send *sends;
    int send_count, capacity, receives;
    rs_units *incoming; /* what each receive is for, in a phase that may skip empty blocks */
    int incoming_capacity;
} rs_round;

typedef struct rs_phase rs_phase;

/* A pattern of rounds, as two pure functions of a phase. */
typedef struct rs_pattern {
    /** After this many rounds, ranks.me has nothing more to do. */
    int (*rounds)(const rs_phase *phase);
    /** Add what ranks.me does in round @p index to an empty round. */
    void (*round)(const rs_phase *phase, int index, rs_round *round);
    int period; /* the default for its phases */
    rs_symmetry symmetry;
    bool sweeps; /* each round sends to the next `width` distances, so it is much like the one a node's members earlier
                  */
} rs_pattern;

struct rs_phase {
    const rs_pattern *pattern;
    rs_rank_set ranks;
    rs_units units;
    bool blocks; /* as in rs_plan */
    rs_action action;
    bool in_parts;         /* for patterns that can move either everything or just each position's part */
    bool packs;            /* what it sends is gathered into a buffer first, and spread again on arrival */
    bool uses_flags;       /* its members signal in shared memory, without the library's queues and their costs */
    bool publishes;        /* a round's sends are one write to shared memory, which all the receivers read */
    bool may_skip_empty;   /* a library may leave out the messages that a v form has no data for */
    bool is_empty;         /* no member does anything in it */
    int first_round;       /* this member does nothing before it */
    int width;             /* a radix, a batch or a number of segments, as the pattern says */
    int period;            /* if not 0, it repeats: this many rounds later, the same peers get the same amounts */
    int first_step, steps; /* of a pipeline of stages, those that this phase has */
    const rs_call *call;   /* the member's; only such a pipeline reads it */
};

enum { RS_MOST_PHASES = 12 };

/* One member's phases. An algorithm's `plan` adds them, and may change the other fields from their defaults. */
typedef struct rs_plan {
    const rs_call *call;
    rs_rank_set ranks;   /* the call's members, who are only some of the group in a stage of a hierarchical algorithm */
    rs_units units;      /* for the phases added next; all of them to begin with */
    bool blocks;         /* for those too: whether a position's part is its members' own blocks, or an even cut */
    uint64_t copied;     /* the bytes that the member copies besides its messages */
    uint64_t scratch;    /* the bytes of each temporary buffer that it needs */
    int scratch_buffers; /* how many of those it has at once */
    int placed;          /* the blocks that it moves one by one */
    int count;
    rs_phase phases[RS_MOST_PHASES];
} rs_plan;

struct rs_channels;

/* A set of collectives is a mask of these. */
#define RS_FOR(kind) (1U << (kind))

/* A cost in the model of Hockney (1994), for `ranksim explain`: a message of n bytes takes alpha + n beta, and reducing
 * them takes n gamma. There are p members, q on each of m nodes, and s segments; n is the bytes of the vector or of one
 * block. The simulator uses none of this, and the tests hold it to the schedule. */
typedef struct rs_textbook_cost {
    unsigned kinds;
    const char *alpha, *beta, *gamma; /* the factors of alpha, n beta and n gamma; NULL for none */
    const char *holds;                /* a qualification; NULL if it is exact for a power of two */
} rs_textbook_cost;

typedef struct rs_algorithm {
    const char *name;
    unsigned kinds, uneven_kinds; /* RS_FOR() each collective that it does, and that it does with uneven blocks */
    void (*plan)(rs_plan *plan);
    /** Only a hierarchical algorithm has this: whether a library would use it for the call. */
    bool (*suits)(const rs_call *call);
    /* NCCL's pipelines have this instead of a plan; see nccl/channels.h. */
    void (*lay_channel)(struct rs_channels *channels, int channel);
    bool reduces_in_nvswitches;
    bool is_nccl_ring;             /* NCCL's ring has latencies and link efficiencies of its own */
    bool has_all_channels;         /* its messages are not held to the few channels that NCCL gives a send */
    const char *idea;              /* one sentence, for `ranksim explain` */
    const rs_textbook_cost *costs; /* as many as it takes to cover all its kinds */
} rs_algorithm;

static inline bool rs_algorithm_fits(const rs_algorithm *algorithm, const rs_call *call) {
    return (call->uneven ? algorithm->uneven_kinds : algorithm->kinds) & RS_FOR(call->kind);
}

static inline bool rs_collective_reduces(rs_collective_kind kind) {
    return kind == RS_REDUCE || kind == RS_ALLREDUCE || kind == RS_REDUCE_SCATTER || kind == RS_SCAN ||
           kind == RS_EXSCAN;
}

/** Plan @p call, which must outlive @p plan and its phases. A plan needs no freeing. */
void rs_plan_make(rs_plan *plan, const rs_algorithm *algorithm, const rs_call *call);

/** @return the new phase, for setting its options. */
rs_phase *rs_plan_add(rs_plan *plan, const rs_pattern *pattern, rs_rank_set ranks, rs_action action);

/** The call's members, with the root at position 0. */
rs_rank_set rs_plan_ranks(const rs_plan *plan);

static inline int rs_phase_rounds(const rs_phase *phase) {
    return phase->ranks.me < 0 ? 0 : phase->pattern->rounds(phase);
}

/** The parts of @p count positions from @p first on, which wrap round. */
rs_units rs_phase_parts(const rs_phase *phase, int first, int count);

/** Piece number @p index of @p whole cut into @p pieces. */
rs_units rs_units_piece(rs_units whole, int index, int pieces);

/** Send to the position @p to, which wraps round, with the phase's action. */
void rs_round_send(rs_round *round, const rs_phase *phase, int to, rs_units units);

/** Count a receive of @p units, which are numbered as the sender has them. */
void rs_round_receive(rs_round *round, const rs_phase *phase, rs_units units);

/** Free the round's arrays. */
void rs_round_clear(rs_round *round);

/** The bytes of a member's largest buffer. */
uint64_t rs_call_total(const rs_call *call);

/** The bytes that a member goes through again and again: its result, and its input if that is as large. */
static inline uint64_t rs_call_working_set(const rs_call *call) {
    return rs_call_total(call) * (call->kind == RS_ALLGATHER || call->kind == RS_BCAST ? 1 : 2);
}

/** The bytes of @p units when the member sends them. */
uint64_t rs_call_bytes(const rs_call *call, rs_units units);

/** The same for units that the member receives, in a call whose counts agree. */
uint64_t rs_call_incoming_bytes(const rs_call *call, rs_units units);
