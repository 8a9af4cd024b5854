/* Waits between the lanes of a replay. A wait step names a moment of some lane: the finish or the landing of an
 * operation, or a mark. That moment may be long past, with its operation freed, or may be yet to come. Each lane
 * therefore keeps a history of what it has passed, and the suspensions that wait for it. */
#pragma once

#include "sim/engine.h"

enum { RS_RECENT_OPERATIONS = 16 };

/* To start one, set its lane and leave the rest zero. */
typedef struct rs_lane_history {
    rs_lane *lane;
    uint64_t marks;            /* how many it has passed */
    struct rs_waiter *waiters; /* the suspensions that wait for it */
    guint waiter_count, waiter_capacity;
    /* The operations that have not been freed, by ordinal. Each is in `recent` until a later one needs its slot. */
    rs_op *recent[RS_RECENT_OPERATIONS];
    GHashTable *older;
} rs_lane_history;

/** Free the tables, without touching any operation. */
void rs_history_clear(rs_lane_history *history);

/** Each operation with an ordinal must be added when it is made, and removed when the engine frees it. */
void rs_history_add(rs_lane_history *history, rs_op *op);
void rs_history_remove(rs_lane_history *history, const rs_op *op);

/** Return the lane's first operation that has not finished, or NULL. */
const rs_op *rs_history_first_unfinished(const rs_lane_history *history);

/** Return a suspension on the lane @p waiting that lasts until the given moment of @p awaited, or NULL if that moment
 *  has already come. */
rs_op *rs_history_await(rs_lane_history *awaited, rs_moment_kind kind, uint64_t number, rs_lane *waiting,
                        const char *label);

/** Wake the suspensions that wait for this moment of the lane. @p cause is the critical path that led to it. */
void rs_history_reach(rs_lane_history *history, rs_moment_kind kind, uint64_t number, const rs_path *cause);

/** For a deadlock's message, describe what @p suspension awaits of this lane. If that is an unfinished operation,
 *  return NULL and put the operation in @p awaited. The caller frees the text. */
char *rs_history_describe(const rs_lane_history *history, const rs_op *suspension, const rs_op **awaited);
