/* A kernel often says less than the host's calls for it. A call of its own encloses its launch. The calls of a batch
 * (batch_isend_irecv, or any other coalescing) launch nothing, and one bare kernel follows them at ncclGroupEnd. */
#include "traces/compare.h"
#include "traces/formats/kineto/profile.h"

/* Of two calls that begin together, the outer one comes first. */
static int by_thread_and_begin(const void *first, const void *second) {
    const rs_profiled *a = first, *b = second;
    if (a->thread != b->thread) return RS_COMPARE(a->thread, b->thread);
    return a->begin != b->begin ? RS_COMPARE(a->begin, b->begin) : RS_COMPARE(b->end, a->end);
}

static rs_profiled *call_at(const GArray *calls, guint index) {
    return &g_array_index(calls, rs_profiled, index);
}

static int merit(const rs_exchange *exchange) {
    return (exchange->kind != RS_UNKNOWN_EXCHANGE) + 2 * (exchange->input_bytes >= 0) + 4 * (exchange->group_size > 0);
}

static void fill_gaps(rs_exchange *exchange, const rs_exchange *other) {
    if (exchange->kind != other->kind || exchange->collective != other->collective) return;
    if (exchange->input_bytes < 0) exchange->input_bytes = other->input_bytes;
    if (exchange->peer < 0) exchange->peer = other->peer;
    if (other->own_member >= 0) exchange->own_member = other->own_member;
    if (other->own_member >= 0 || exchange->other_member < 0) exchange->other_member = other->other_member;
}

/* An annotation such as "nccl:send 0->1" lies inside the operator that has the group, and is the same call. */
static void fold_annotations(GArray *calls) {
    guint kept = 0;
    for (guint i = 0; i < calls->len; i++) {
        const rs_profiled *call = call_at(calls, i), *outer = kept ? call_at(calls, kept - 1) : NULL;
        if (outer && outer->thread == call->thread && call->begin < outer->end && outer->exchange->group_size > 0 &&
            call->exchange->group_size == 0 && call->exchange->kind == outer->exchange->kind)
            fill_gaps(outer->exchange, call->exchange);
        else
            *call_at(calls, kept++) = *call;
    }
    g_array_set_size(calls, kept);
}

/* The index after the last call that @p event's thread had begun by then. */
static guint position_of(const GArray *calls, const rs_profiled *event) {
    rs_profiled sought = {.thread = event->thread, .begin = event->issued, .end = -RS_TIME_LIMIT};
    guint low = 0, high = calls->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (by_thread_and_begin(call_at(calls, middle), &sought) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The call that says most, of those that @p event's thread was inside. */
static rs_exchange *enclosing_exchange(const GArray *calls, guint position, const rs_profiled *event) {
    enum { SEARCHED = 16 };
    rs_exchange *best = NULL;
    for (guint i = position; i-- > 0 && position - i <= SEARCHED;) {
        const rs_profiled *call = call_at(calls, i);
        if (call->thread == event->thread && call->end >= event->returned &&
            (!best || merit(call->exchange) > merit(best)))
            best = call->exchange;
    }
    return best;
}

/* The calls since the thread's last such launch, in order; NULL if there are none. A rank alone needs no kernel. */
static rs_exchange *link_batch(const GArray *calls, guint position, int thread) {
    rs_exchange *first = NULL;
    for (guint i = position; i-- > 0 && call_at(calls, i)->thread == thread && !call_at(calls, i)->ends_batch;) {
        rs_exchange *exchange = call_at(calls, i)->exchange;
        if (exchange->group_size == 1 || exchange->has_kernel) continue;
        exchange->has_kernel = true;
        exchange->next = first;
        first = exchange;
    }
    return first;
}

static void join_kernel(rs_profiled *kernel, const GArray *calls) {
    guint position = position_of(calls, kernel);
    rs_exchange *own = kernel->exchange, *told = enclosing_exchange(calls, position, kernel);
    bool is_complete = own->kind != RS_UNKNOWN_EXCHANGE && own->group_size > 0 && own->input_bytes >= 0;
    if (told && told->has_kernel) {
        own->kind = RS_CONTINUED_EXCHANGE;
    } else if (told) {
        told->has_kernel = true;
        if (is_complete || merit(told) < merit(own))
            fill_gaps(own, told);
        else
            kernel->exchange = told;
    } else if (!is_complete) {
        rs_exchange *batch = link_batch(calls, position, kernel->thread);
        if (batch) kernel->exchange = batch;
    }
    if (position > 0 && call_at(calls, position - 1)->thread == kernel->thread)
        call_at(calls, position - 1)->ends_batch = true;
}

void rs_kineto_join_calls(rs_kineto *profile, GArray *calls) {
    g_array_sort(calls, by_thread_and_begin);
    fold_annotations(calls);
    for (guint i = 0; i < profile->events->len; i++) {
        rs_profiled *event = &g_array_index(profile->events, rs_profiled, i);
        /* NCCL's own waits come after its launch, and concern nobody else. */
        if (event->kind == RS_SOME_WAIT) event->exchange = enclosing_exchange(calls, position_of(calls, event), event);
        if (event->kind != RS_GPU_EXCHANGE) continue;
        if (event->has_launch) join_kernel(event, calls);
        for (rs_exchange *part = event->exchange; part; part = part->next) part->recorded = event->end - event->begin;
    }
}
