/* The engine's state, shared by the files of this folder only. */
#pragma once

#include "sim/engine.h"
#include "sim/pool.h"

typedef struct rs_op_list {
    rs_op *first, *last;
} rs_op_list;

typedef struct rs_rank {
    int lanes;
    rs_op_list posted;     /* receives and probes that wait for a message */
    rs_op_list unexpected; /* sends that arrived before their receive */
    rs_op_list departed;   /* this rank's sends whose envelopes are on their way */
    rs_time last_poll_end;
    GSList *polls;         /* those that are sleeping */
    GHashTable *locks;     /* on its memory, by context; NULL until there is one */
    rs_time polling_since; /* RS_NEVER unless the rank has done nothing but poll in vain since then */
} rs_rank;

struct rs_engine {
    rs_queue queue;
    rs_pool spare_ops, spare_model_data;
    size_t left_in_round;
    rs_front_end front_end;
    rs_model model;
    GArray *subscribers;
    GPtrArray *lanes;
    rs_rank *ranks;
    int rank_count;
    size_t poll_timers;  /* events that only end a poll */
    uint64_t idle_polls; /* in a row, with nothing else going on anywhere */
    rs_time deadline;
    gint64 real_deadline;
    rs_outcome outcome;
};

#define RS_PUBLISH(engine, callback, ...)                                                                              \
    for (guint index_ = 0; index_ < (engine)->subscribers->len; index_++) {                                            \
        const rs_subscriber *subscriber_ = &g_array_index((engine)->subscribers, rs_subscriber, index_);               \
        if (subscriber_->callback) subscriber_->callback(subscriber_->self, __VA_ARGS__);                              \
    }

/* matching.c */
void rs_match_send(rs_op *send);
void rs_match_receive(rs_op *receive_or_probe);
/** Drop the messages that nobody received, and count them. */
uint64_t rs_match_drop_unreceived(rs_rank *rank);

/* polling.c */
void rs_poll_start(rs_op *poll);

/* group.c */
/** Enter @p member in its collective. @return false, having failed the run, if its call contradicts the others'. */
bool rs_collective_join(rs_op *member);
void rs_collective_leave(rs_op *member);

/* standstill.c */
/** Fail the run with @p heading, and what each lane is doing. */
void rs_fail_with_lanes(rs_engine *engine, int status, const char *heading, rs_time when);
void rs_fail_with_deadlock(rs_engine *engine);
/** Its label, and where it is written if the front end knows. */
char *rs_op_title(const rs_op *op);
