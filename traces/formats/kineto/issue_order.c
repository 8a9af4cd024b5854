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

static void join_launch(rs_profiled *work, const GArray *launches) {
    const rs_profiled *launch = work->correlation < 0 || launches->len == 0
                                    ? NULL
                                    : bsearch(work, launches->data, launches->len, sizeof *work, by_correlation);
    work->returned = launch ? launch->end : work->begin;
    work->has_launch = launch != NULL;
    if (!launch) return;
    work->issued = MIN(launch->begin, work->begin);
    work->thread = launch->thread;
}

/* The record of a full queue names no thread, so it goes by time to the call that it fell into. */
static void mark_held_calls(GArray *events) {
    rs_profiled *call = NULL;
    for (guint i = 0; i < events->len; i++) {
        rs_profiled *event = &g_array_index(events, rs_profiled, i);
        bool is_call = event->has_launch || event->kind == RS_SLOW_CALL || event->kind == RS_SOME_WAIT;
        if (is_call && (!call || call->issued != event->issued)) call = event;
        if (event->kind == RS_FULL_QUEUE && call && event->begin < call->returned) call->found_queue_full = true;
    }
}

void rs_kineto_order(rs_kineto *profile, GArray *launches) {
    g_autofree rs_time *next_issues = g_new(rs_time, profile->streams);
    g_autofree uint64_t *counts = g_new0(uint64_t, profile->streams);
    g_array_sort(launches, by_correlation);
    g_array_sort(profile->events, by_begin);
    for (int i = 0; i < profile->streams; i++) next_issues[i] = RS_NEVER;
    for (guint i = profile->events->len; i-- > 0;) {
        rs_profiled *event = &g_array_index(profile->events, rs_profiled, i);
        if (event->kind > RS_GPU_EXCHANGE) continue;
        join_launch(event, launches);
        /* Work whose launch came before the profile began is still ahead of what follows it on its stream. */
        next_issues[event->stream] = event->issued = MIN(event->issued, next_issues[event->stream]);
        if (++counts[event->stream] > counts[profile->main_stream]) profile->main_stream = event->stream;
    }
    g_array_sort(profile->events, by_issue);
    mark_held_calls(profile->events);
}
