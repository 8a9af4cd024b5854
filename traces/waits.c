#include "traces/waits.h"

#include <string.h>

typedef struct rs_waiter {
    rs_moment_kind kind;
    uint64_t number;
    rs_op *suspension;
} waiter;

void rs_history_clear(rs_lane_history *history) {
    g_clear_pointer(&history->older, g_hash_table_unref);
    g_clear_pointer(&history->waiters, g_free);
    history->waiter_count = history->waiter_capacity = 0;
}

void rs_history_add(rs_lane_history *history, rs_op *op) {
    rs_op **slot = &history->recent[op->ordinal % RS_RECENT_OPERATIONS];
    if (*slot && !history->older) history->older = g_hash_table_new(NULL, NULL);
    if (*slot) g_hash_table_insert(history->older, GSIZE_TO_POINTER((*slot)->ordinal), *slot);
    *slot = op;
}

void rs_history_remove(rs_lane_history *history, const rs_op *op) {
    rs_op **slot = &history->recent[op->ordinal % RS_RECENT_OPERATIONS];
    if (*slot == op)
        *slot = NULL;
    else
        g_hash_table_remove(history->older, GSIZE_TO_POINTER(op->ordinal));
}

static const rs_op *find_op(const rs_lane_history *history, uint64_t ordinal) {
    const rs_op *op = history->recent[ordinal % RS_RECENT_OPERATIONS];
    if (op && op->ordinal == ordinal) return op;
    return history->older ? g_hash_table_lookup(history->older, GSIZE_TO_POINTER(ordinal)) : NULL;
}

static void keep_first_unfinished(void *ordinal G_GNUC_UNUSED, void *data, void *first_data) {
    const rs_op *op = data, **first = first_data;
    if (op && !op->finished && (!*first || op->ordinal < (*first)->ordinal)) *first = op;
}

const rs_op *rs_history_first_unfinished(const rs_lane_history *history) {
    const rs_op *first = NULL;
    for (int i = 0; i < RS_RECENT_OPERATIONS; i++) keep_first_unfinished(NULL, history->recent[i], &first);
    if (history->older) g_hash_table_foreach(history->older, keep_first_unfinished, &first);
    return first;
}

/* Return the position of the first waiter for this moment, or where one would go. Waiters are sorted with the furthest
 * moment first, so that those which are woken leave from near the end of the array. */
static guint find_waiter(const rs_lane_history *history, rs_moment_kind kind, uint64_t number) {
    guint low = 0, high = history->waiter_count;
    while (low < high) {
        guint middle = (low + high) / 2;
        const waiter *each = &history->waiters[middle];
        if (each->number > number || (each->number == number && each->kind > kind))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Move the waiters from position @p from on, so that they begin at @p to. */
static void shift_waiters(rs_lane_history *history, guint from, guint to) {
    guint moved = history->waiter_count - from;
    history->waiter_count = to + moved;
    if (history->waiter_count > history->waiter_capacity) {
        history->waiter_capacity = 2 * history->waiter_count;
        history->waiters = g_renew(waiter, history->waiters, history->waiter_capacity);
    }
    if (moved > 0) memmove(history->waiters + to, history->waiters + from, moved * sizeof(waiter));
}

static bool has_come(const rs_lane_history *history, rs_moment_kind kind, uint64_t number) {
    if (kind == RS_MARK) return number < history->marks;
    if (number >= history->lane->ordinals) return false;
    const rs_op *op = find_op(history, number);
    return !op || (kind == RS_LANDING_OF ? op->landed : op->finished);
}

rs_op *rs_history_await(rs_lane_history *awaited, rs_moment_kind kind, uint64_t number, rs_lane *waiting,
                        const char *label) {
    waiter added = {.kind = kind, .number = number};
    if (has_come(awaited, added.kind, added.number)) return NULL;
    added.suspension = rs_op_new(waiting, RS_OP_SUSPEND, label);
    added.suspension->awaited_lane = awaited->lane;
    added.suspension->spec.waits_for_gpu = awaited->lane->index > 0 && added.kind == RS_MARK;
    guint position = find_waiter(awaited, kind, number);
    shift_waiters(awaited, position, position + 1);
    awaited->waiters[position] = added;
    return added.suspension;
}

void rs_history_reach(rs_lane_history *history, rs_moment_kind kind, uint64_t number, const rs_path *cause) {
    if (history->waiter_count == 0) return;
    guint first = find_waiter(history, kind, number), end = first;
    for (; end < history->waiter_count; end++) {
        const waiter *each = &history->waiters[end];
        if (each->kind != kind || each->number != number) break;
        rs_op_wake(each->suspension, cause);
    }
    if (end > first) shift_waiters(history, end, first);
}

char *rs_history_describe(const rs_lane_history *history, const rs_op *suspension, const rs_op **awaited) {
    for (guint i = 0; i < history->waiter_count; i++) {
        const waiter *each = &history->waiters[i];
        if (each->suspension != suspension) continue;
        *awaited = each->kind == RS_MARK ? NULL : find_op(history, each->number);
        if (*awaited && !(*awaited)->finished) return NULL;
        *awaited = NULL;
        return g_strdup_printf("%s %" G_GUINT64_FORMAT " of rank %d, lane %d, which %s",
                               each->kind == RS_MARK ? "mark" : "operation", each->number, history->lane->rank,
                               history->lane->index,
                               history->lane->done ? "has ended without it" : "is itself held up");
    }
    return g_strdup("nothing more");
}
