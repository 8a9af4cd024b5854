#include "traces/formats/calls.h"

typedef struct request {
    uint64_t first, end; /* ordinals */
    rs_hole *hole;
    struct request *next, *newest; /* of the same name; only the oldest knows the newest */
} request;

rs_calls rs_calls_new(rs_lane_writer *lane, GArray *locks) {
    return (rs_calls){lane, .requests = g_hash_table_new(NULL, NULL), .locks = locks};
}

static void abandon(void *name G_GNUC_UNUSED, void *oldest, void *count) {
    for (request *each = oldest, *next = NULL; each; each = next) {
        if (each->hole) {
            rs_trace_step *step = &each->hole->step;
            step->cancelled = step->kind != RS_STEP_SEND;
            *(uint64_t *)count += step->cancelled;
            rs_fill_hole(each->hole);
        }
        next = each->next;
        g_free(each);
    }
}

void rs_calls_clear(rs_calls *calls) {
    uint64_t count = 0;
    if (!calls->requests) return;
    g_hash_table_foreach(calls->requests, abandon, &count);
    rs_catalogue_remark(calls->lane->writer->catalogue, RS_SKIPPED, count, "a request that the run never completed");
    g_clear_pointer(&calls->requests, g_hash_table_unref);
    g_clear_pointer(&calls->windows, g_hash_table_unref);
}

void rs_calls_compute_until(rs_calls *calls, rs_time time) {
    rs_write_time(calls->lane, RS_STEP_COMPUTE, calls->clock, time - calls->clock, 0);
    calls->clock = rs_time_max(calls->clock, time);
}

void rs_calls_poll(rs_calls *calls, rs_time begin, rs_time end) {
    if (end < calls->clock) return;
    rs_calls_compute_until(calls, begin);
    /* A replay passes over a step that takes no time, and may scale this one down. */
    rs_time duration = rs_time_max(end - calls->clock, RS_NANOSECOND);
    rs_write_step(calls->lane, &(rs_trace_step){RS_STEP_COMPUTE, .at = calls->clock, .place = calls->lane->coder.place,
                                                .duration = duration, .is_polling = true});
    calls->clock += duration;
}

void rs_call_begin(rs_calls *calls, rs_time at, int64_t place, int label) {
    rs_calls_compute_until(calls, at);
    calls->like = (rs_trace_step){.at = calls->clock, .place = place, .label = label};
}

void rs_call_end(rs_calls *calls, rs_time at, bool keeps_time) {
    if (keeps_time) rs_write_time(calls->lane, RS_STEP_IDLE, calls->clock, at - calls->clock, (int)calls->like.label);
    calls->clock = rs_time_max(calls->clock, at);
}

static void stamp(const rs_calls *calls, rs_trace_step *step) {
    step->at = calls->like.at;
    step->place = calls->like.place;
    step->label = calls->like.label;
}

uint64_t rs_call_step(rs_calls *calls, rs_trace_step step) {
    stamp(calls, &step);
    rs_write_step(calls->lane, &step);
    return calls->lane->operations - 1;
}

void rs_call_wait(rs_calls *calls, uint64_t ordinal) {
    rs_write_wait(calls->lane, (rs_moment){RS_FINISH_OF, calls->lane->rank, calls->lane->index, ordinal, 0},
                  &calls->like);
}

static request *oldest_named(const rs_calls *calls, uint64_t name) {
    return g_hash_table_lookup(calls->requests, GSIZE_TO_POINTER(name));
}

static request *add_request(rs_calls *calls, uint64_t name, uint64_t first) {
    request *added = g_new(request, 1), *oldest = oldest_named(calls, name);
    *added = (request){first, calls->lane->operations, .newest = added};
    if (oldest)
        oldest->newest = oldest->newest->next = added;
    else
        g_hash_table_insert(calls->requests, GSIZE_TO_POINTER(name), added);
    return added;
}

rs_trace_step *rs_request_begin(rs_calls *calls, uint64_t name, rs_trace_step step, unsigned open) {
    stamp(calls, &step);
    step.background = true;
    rs_hole *hole = open ? rs_write_open_step(calls->lane, &step, open) : NULL;
    if (!open) rs_write_step(calls->lane, &step);
    add_request(calls, name, calls->lane->operations - 1)->hole = hole;
    return hole ? &hole->step : NULL;
}

void rs_request_cover(rs_calls *calls, uint64_t name, uint64_t first) {
    add_request(calls, name, first);
}

rs_trace_step *rs_request_step(const rs_calls *calls, uint64_t name) {
    const request *found = oldest_named(calls, name);
    return found && found->hole ? &found->hole->step : NULL;
}

bool rs_request_end(rs_calls *calls, uint64_t name, bool waits) {
    request *found = oldest_named(calls, name);
    if (!found) return false;
    if (found->hole) rs_fill_hole(found->hole);
    for (uint64_t ordinal = found->first; waits && ordinal < found->end; ordinal++) rs_call_wait(calls, ordinal);
    if (found->next) {
        found->next->newest = found->newest;
        g_hash_table_insert(calls->requests, GSIZE_TO_POINTER(name), found->next);
    } else {
        g_hash_table_remove(calls->requests, GSIZE_TO_POINTER(name));
    }
    g_free(found);
    return true;
}
