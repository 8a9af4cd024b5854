#include "sim/in_call.h"

#include "sim/engine_private.h"

typedef struct deferred {
    rs_deferred_fn *run;
    void *argument;
} deferred;

/* A rank gets one when it first has work deferred. */
typedef struct rs_library_work {
    GArray *deferred;
    bool is_due; /* the rank is in engine->due_ranks */
    int holds;
    rs_op *held;  /* the call that would have returned by now */
    rs_path path; /* of the work that ends last */
} rs_library_work;

/* Whether the lane that is blocked on @p op is inside the library. */
static bool is_call(const rs_op *op) {
    return op->lane->index == 0 && !op->waits_for_gpu && (op->kind != RS_OP_COMPUTE || op->is_idle || op->is_polling);
}

static bool is_in_call(const rs_lane *lane) {
    return lane->done || (lane->blocked_on && is_call(lane->blocked_on));
}

static rs_library_work *work_of(rs_engine *engine, int rank) {
    rs_library_work **work = &engine->ranks[rank].library_work;
    if (*work) return *work;
    *work = g_new(rs_library_work, 1);
    **work = (rs_library_work){.deferred = g_array_new(FALSE, FALSE, sizeof(deferred)), .path = RS_EMPTY_PATH};
    return *work;
}

void rs_library_work_free(rs_library_work *work) {
    g_array_unref(work->deferred);
    g_free(work);
}

void rs_call_may_begin(const rs_lane *lane) {
    rs_library_work *work = lane->engine->ranks[lane->rank].library_work;
    if (!work || work->is_due || work->deferred->len == 0) return;
    work->is_due = true;
    g_array_append_val(lane->engine->due_ranks, lane->rank);
}

bool rs_call_is_held(rs_op *op) {
    rs_library_work *work = op->lane->engine->ranks[op->lane->rank].library_work;
    if (!work || work->holds == 0 || !is_call(op) || (op->kind == RS_OP_COMPUTE && op->is_polling)) return false;
    work->held = op;
    op->was_held = true;
    return true;
}

void rs_call_returns(const rs_op *op) {
    rs_engine *engine = op->lane->engine;
    /* A probe cannot have found its message without looking for new ones. */
    if (is_call(op) && (op->path.end > op->lane->path.end || op->kind == RS_OP_PROBE))
        engine->ranks[op->lane->rank].left_call_at = engine->queue.now;
}

void rs_defer_until_call(rs_engine *engine, int rank, rs_deferred_fn *run, void *argument) {
    g_array_append_vals(work_of(engine, rank)->deferred, &(deferred){.run = run, .argument = argument}, 1);
    const rs_lane *lane = rs_engine_first_lane(engine, rank);
    if (is_in_call(lane)) rs_call_may_begin(lane);
}

rs_time rs_last_time_in_call(const rs_engine *engine, int rank) {
    const rs_lane *lane = rs_engine_first_lane(engine, rank);
    return is_in_call(lane) && lane->path.end < engine->queue.now ? engine->queue.now
                                                                  : engine->ranks[rank].left_call_at;
}

/* Work that is deferred meanwhile makes the rank due again. */
static void run_work_of(rs_engine *engine, int rank) {
    rs_library_work *work = engine->ranks[rank].library_work;
    work->is_due = false;
    if (!is_in_call(rs_engine_first_lane(engine, rank))) return;
    guint count = work->deferred->len, kept = 0;
    for (guint i = 0; i < count; i++) {
        deferred each = g_array_index(work->deferred, deferred, i);
        if (!each.run(each.argument)) g_array_index(work->deferred, deferred, kept++) = each;
    }
    if (count > kept) g_array_remove_range(work->deferred, kept, count - kept);
}

static int compare_ranks(const void *first, const void *second) {
    return *(const int *)first - *(const int *)second;
}

bool rs_run_deferred_work(rs_engine *engine) {
    guint count = engine->due_ranks->len;
    if (count == 0) return false;
    g_array_sort(engine->due_ranks, compare_ranks);
    for (guint i = 0; i < count; i++) run_work_of(engine, g_array_index(engine->due_ranks, int, i));
    g_array_remove_range(engine->due_ranks, 0, count);
    return true;
}

void rs_hold_call(rs_engine *engine, int rank) {
    work_of(engine, rank)->holds++;
    rs_poll_rouse(engine, rank);
}

static void release(void *argument) {
    const rs_lane *lane = argument;
    rs_library_work *work = lane->engine->ranks[lane->rank].library_work;
    if (--work->holds > 0 || !work->held) return;
    rs_op *held = g_steal_pointer(&work->held);
    rs_path_join(&held->path, &work->path);
    if (held->kind == RS_OP_POLL)
        rs_poll_end_now(held);
    else
        rs_op_finish(held);
}

void rs_release_call(rs_engine *engine, int rank, const rs_path *path) {
    rs_lane *lane = rs_engine_first_lane(engine, rank);
    rs_path_join(&work_of(engine, rank)->path, path);
    rs_engine_schedule(lane, rs_time_max(path->end, engine->queue.now), release, lane);
}
