/* A profile's events come in no order, and what belongs together is linked only by numbers and by times. */
#include "traces/compare.h"
#include "traces/formats/kineto/profile.h"

#include <stdlib.h>

static int by_correlation(const void *first, const void *second) {
    return RS_COMPARE(((const rs_profiled *)first)->correlation, ((const rs_profiled *)second)->correlation);
}

static int by_begin(const void *first, const void *second) {
    return RS_COMPARE(((const rs_profiled *)first)->begin, ((const rs_profiled *)second)->begin);
}

/* At one instant, inner annotations end first and begin last. */
static int by_issue(const void *first, const void *second) {
    const rs_profiled *a = first, *b = second;
    if (a->issued != b->issued) return RS_COMPARE(a->issued, b->issued);
    if (a->kind == b->kind && a->kind == RS_ANNOTATION) return RS_COMPARE(b->end, a->end);
    if (a->kind == b->kind && a->kind == RS_ANNOTATION_END) return RS_COMPARE(b->begin, a->begin);
    return RS_COMPARE(a->begin, b->begin);
}

static int merit(const rs_exchange *exchange) {
    return (exchange->kind != RS_UNKNOWN_EXCHANGE) + 2 * (exchange->input_bytes >= 0) + 4 * (exchange->group_size > 0);
}

/* The call that says most, of those that @p event's thread was inside. */
static rs_exchange *enclosing_exchange(const GArray *calls, const rs_profiled *event) {
    enum { SEARCHED = 16 };
    guint low = 0, high = calls->len;
    rs_exchange *best = NULL;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(calls, rs_profiled, middle).begin <= event->issued)
            low = middle + 1;
        else
            high = middle;
    }
    for (guint i = low; i-- > 0 && low - i <= SEARCHED;) {
        const rs_profiled *call = &g_array_index(calls, rs_profiled, i);
        if (call->thread == event->thread && call->end >= event->returned &&
            (!best || merit(call->exchange) > merit(best)))
            best = call->exchange;
    }
    return best;
}

static void join_launch(rs_profiled *work, const GArray *launches, const GArray *exchange_calls) {
    const rs_profiled *launch = work->correlation < 0 || launches->len == 0
                                    ? NULL
                                    : bsearch(work, launches->data, launches->len, sizeof *work, by_correlation);
    work->returned = launch ? launch->end : work->begin;
    if (!launch) return;
    work->issued = MIN(launch->begin, work->begin);
    work->thread = launch->thread;
    rs_exchange *told = work->exchange ? enclosing_exchange(exchange_calls, work) : NULL;
    if (told && merit(told) >= merit(work->exchange) &&
        !(work->exchange->group_size > 0 && work->exchange->input_bytes >= 0))
        work->exchange = told;
}

void rs_kineto_order(rs_kineto *profile, GArray *launches, GArray *exchange_calls) {
    g_autofree rs_time *next_issues = g_new(rs_time, profile->streams);
    g_autofree uint64_t *counts = g_new0(uint64_t, profile->streams);
    g_array_sort(launches, by_correlation);
    g_array_sort(exchange_calls, by_begin);
    g_array_sort(profile->events, by_begin);
    for (int i = 0; i < profile->streams; i++) next_issues[i] = RS_NEVER;
    for (guint i = profile->events->len; i-- > 0;) {
        rs_profiled *event = &g_array_index(profile->events, rs_profiled, i);
        /* NCCL's own waits come after its launch, and concern nobody else. */
        if (event->kind == RS_SOME_WAIT) event->exchange = enclosing_exchange(exchange_calls, event);
        if (event->kind > RS_GPU_EXCHANGE) continue;
        join_launch(event, launches, exchange_calls);
        /* Work whose launch came before the profile began is still ahead of what follows it on its stream. */
        next_issues[event->stream] = event->issued = MIN(event->issued, next_issues[event->stream]);
        if (++counts[event->stream] > counts[profile->main_stream]) profile->main_stream = event->stream;
    }
    g_array_sort(profile->events, by_issue);
}
