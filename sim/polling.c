/* Polls. A fruitless one costs a little simulated time. A long run of them would cost much real time, so while
 * something else is going on they sleep longer and longer, and any news for the rank ends the sleep at once. */
#include "sim/engine_private.h"

/* A sleep lasts this fraction of the time already spent polling. */
enum { BACK_OFF = 256, PATIENT_BACK_OFF = 1 };

/* When only pollers are left, these bounds make it a deadlock. */
enum { MOST_IDLE_POLLS = 1000000 };
static const rs_time longest_timed_loop = 3600 * RS_SECOND;

static bool only_pollers_left(const rs_engine *engine) {
    return engine->queue.count + engine->left_in_round == engine->poll_timers &&
           engine->model.next_finish(engine->model.self) == RS_NEVER;
}

static void wake(void *argument) {
    rs_op *poll = argument;
    rs_engine *engine = poll->lane->engine;
    engine->poll_timers--;
    if (!poll->finished) {
        rs_rank *rank = &engine->ranks[poll->lane->rank];
        rank->polls = g_slist_remove(rank->polls, poll);
        rank->last_poll_end = engine->queue.now;
        rs_op_finish(poll);
    }
    rs_op_release(poll);
}

static void wake_at(rs_op *poll, rs_time time) {
    poll->lane->engine->poll_timers++;
    rs_engine_schedule(poll->lane, time, wake, rs_op_hold(poll));
}

void rs_poll_start(rs_op *poll) {
    rs_engine *engine = poll->lane->engine;
    rs_rank *rank = &engine->ranks[poll->lane->rank];
    rs_time now = engine->queue.now;
    if (now > rank->last_poll_end) rank->polling_since = now; /* it has done some work meanwhile */
    rank->polling_since = MIN(rank->polling_since, now);
    rs_time waited = now - rank->polling_since;
    rs_time sleep = rs_time_max(poll->duration, waited / (poll->patient ? PATIENT_BACK_OFF : BACK_OFF));

    if (only_pollers_left(engine)) {
        if (poll->watching_clock ? waited > longest_timed_loop : ++engine->idle_polls > MOST_IDLE_POLLS)
            rs_fail_with_deadlock(engine);
        /* Nothing can be on its way, so this may be a loop with a fixed count: charge only what it costs. */
        if (!poll->watching_clock) sleep = poll->duration;
    }
    rank->polls = g_slist_prepend(rank->polls, poll);
    wake_at(poll, rs_time_add(now, sleep));
}

void rs_poll_interrupt(rs_engine *engine, int rank, const rs_path *news) {
    rs_rank *state = &engine->ranks[rank];
    engine->idle_polls = 0;
    state->polling_since = RS_NEVER;
    for (const GSList *item = state->polls; item; item = item->next) {
        rs_op *poll = item->data;
        if (news->end <= engine->queue.now) rs_path_join(&poll->path, news);
        wake_at(poll, rs_time_max(engine->queue.now, rs_time_add(poll->start, poll->duration)));
    }
    g_clear_slist(&state->polls, NULL);
}
