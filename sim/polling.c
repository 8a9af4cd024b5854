#include "sim/polling.h"

#include "sim/engine_private.h"
#include "sim/group.h"

/* A poll that backs off sleeps for this fraction of the time that the rank has been polling. */
enum { BACK_OFF = 256 };

/* So many of those in a row, with nothing else going on anywhere, are a deadlock. */
enum { MOST_IDLE_POLLS = 1000000 };

/* A steady loop has at most half as many polls in a turn, so after these it has seen all that it can see. */
enum { POLLS_TO_BE_STUCK = 128 };

/* The front end is asked about a rank's posted receives only while they are this few. */
enum { MOST_SOURCES = 64 };

static rs_poller *poller_of(const rs_lane *lane) {
    return &lane->engine->ranks[lane->rank].poller;
}

static void timer_ends(void *argument);

static void set_timer(rs_op *poll, rs_time time) {
    const rs_lane *lane = poll->lane;
    uint64_t order = (uint64_t)lane->rank << 32 | (uint64_t)lane->index;
    rs_queue_push(&lane->engine->poll_timers, (rs_event){time, order, timer_ends, rs_op_hold(poll)});
}

void rs_poll_end_now(rs_op *poll) {
    set_timer(poll, poll->lane->engine->queue.now);
}

/* Whether the lane will do nothing new by itself. With @p surely, a loop has to be known as steady for that. */
static bool only_polls(const rs_lane *lane, bool surely) {
    const rs_poller *poller = poller_of(lane);
    if (lane->index > 0 || !poller->call) return false;
    return !surely || poller->asleep || poller->steady_polls >= POLLS_TO_BE_STUCK;
}

static bool is_standstill(const rs_engine *engine, bool surely) {
    size_t events = engine->queue.count + engine->left_in_round;
    if (engine->transfer_ends != RS_NEVER || engine->is_eventful || engine->due_ranks->len > 0) return false;
    for (guint i = 0; i < engine->lanes->len; i++) {
        const rs_lane *lane = engine->lanes->pdata[i];
        const rs_op *op = lane->blocked_on;
        if (op && op->kind == RS_OP_COMPUTE && only_polls(lane, surely)) events--;
        if (op && op->kind == RS_OP_POLL && !op->backs_off && !only_polls(lane, surely)) return false;
    }
    return events == 0;
}

rs_time rs_last_news(const rs_engine *engine) {
    return engine->last_news_at;
}

bool rs_only_pollers_left(const rs_engine *engine) {
    return is_standstill(engine, false);
}

/* A loop that cannot be skipped keeps the engine going for ever, so now and then we look whether that is all. */
static void look_for_deadlock(const rs_op *poll) {
    rs_engine *engine = poll->lane->engine;
    rs_poller *poller = poller_of(poll->lane);
    poller->steady_polls = poll->is_steady ? MIN(poller->steady_polls + 1, POLLS_TO_BE_STUCK) : 0;
    if (!poll->is_steady || engine->is_eventful || ++engine->steady_polls % engine->lanes->len != 0) return;
    if (is_standstill(engine, true)) rs_fail_with_deadlock(engine);
}

/* A loop that does work of its own is on the critical path, whatever news it has had. */
static void finish(rs_op *poll) {
    rs_poller *poller = poller_of(poll->lane);
    if (poll->backs_off) {
        poller->sleepers = g_slist_remove(poller->sleepers, poll);
        poller->last_end = poll->lane->engine->queue.now;
    } else {
        poll->lane->engine->timed_polls--;
        poller->silent_until = 0;
    }
    if (poll->loop_work > 0) {
        poll->path = poll->lane->path;
        rs_path_spend(&poll->path, RS_CAUSE_COMPUTE, poll->loop_work);
    }
    rs_op_finish(poll);
}

static void end_one_poll(rs_op *poll) {
    rs_engine *engine = poll->lane->engine;
    rs_time now = engine->queue.now, end = now;
    if (!poll->backs_off) look_for_deadlock(poll);
    if (poll->is_open_ended && !rs_engine_failed(engine)) {
        end = engine->front_end.prolong(engine->front_end.self, poll);
        poll->duration = end - poll->start;
    }
    if (end == RS_NEVER) {
        poller_of(poll->lane)->asleep = poll;
        engine->timed_polls--;
    } else if (end > now || poll->is_open_ended) {
        set_timer(poll, end);
    } else if (!rs_engine_failed(engine)) {
        finish(poll);
    }
}

/* A loop that has been roused must first be asked when its next poll ends. @return whether that is now. */
static bool catch_up(rs_op *poll) {
    rs_engine *engine = poll->lane->engine;
    poller_of(poll->lane)->is_roused = false;
    rs_time end = engine->front_end.prolong(engine->front_end.self, poll);
    poll->duration = end - poll->start;
    if (end > engine->queue.now) set_timer(poll, end);
    return end == engine->queue.now;
}

/* A poll that was cut short has a second timer, which finds it finished. */
static void timer_ends(void *argument) {
    rs_op *poll = argument;
    bool is_roused = poll->is_open_ended && poller_of(poll->lane)->is_roused;
    if (!poll->finished && (!is_roused || catch_up(poll)) && !rs_call_is_held(poll)) end_one_poll(poll);
    rs_op_release(poll);
}

bool rs_end_polls(rs_engine *engine) {
    const rs_events *round = engine->poll_timers.count > 0 ? rs_queue_next_round(&engine->poll_timers) : NULL;
    for (size_t i = 0; round && i < round->count && !rs_engine_failed(engine); i++) {
        engine->timers_left_in_round = round->count - i - 1;
        engine->polls_ended_below = MAX(engine->polls_ended_below, (int)(round->items[i].order >> 32));
        round->items[i].run(round->items[i].argument);
    }
    engine->polls_ended_below = engine->rank_count;
    return round && round->count > 0;
}

/* It stands for a wait on memory, which has no count that could be stretched. Any news cuts it short. */
static void start_backing_off(rs_op *poll) {
    rs_engine *engine = poll->lane->engine;
    rs_poller *poller = poller_of(poll->lane);
    rs_time now = engine->queue.now;
    if (now > poller->last_end) poller->since = now; /* it has done some work meanwhile */
    poller->since = MIN(poller->since, now);
    rs_time sleep = rs_time_max(poll->duration, (now - poller->since) / BACK_OFF);
    if (engine->queue.count == 0 && engine->timed_polls == 0 && engine->transfer_ends == RS_NEVER &&
        !engine->is_eventful) {
        if (++engine->idle_polls > MOST_IDLE_POLLS) rs_fail_with_deadlock(engine);
        sleep = poll->duration;
    }
    poller->sleepers = g_slist_prepend(poller->sleepers, poll);
    set_timer(poll, rs_time_add(now, sleep));
}

void rs_poll_start(rs_op *poll) {
    if (poll->backs_off) {
        start_backing_off(poll);
        return;
    }
    poll->lane->engine->timed_polls++;
    if (poll->lane->index == 0) poller_of(poll->lane)->call = poll->label;
    set_timer(poll, rs_time_add(poll->start, poll->duration));
}

void rs_poll_rouse(rs_engine *engine, int rank) {
    rs_poller *poller = &engine->ranks[rank].poller;
    poller->steady_polls = 0;
    poller->silent_until = 0;
    if (!poller->asleep) return;
    /* Had it been awake, a poll that ends at this instant might have ended already. */
    rs_time time = engine->queue.now + (rank < engine->polls_ended_below);
    poller->asleep->duration = time - poller->asleep->start;
    poller->is_roused = true;
    engine->timed_polls++;
    set_timer(g_steal_pointer(&poller->asleep), time);
}

void rs_poll_interrupt(rs_engine *engine, int rank, const rs_path *news) {
    rs_poller *poller = &engine->ranks[rank].poller;
    rs_time now = engine->last_news_at = engine->queue.now;
    engine->idle_polls = 0;
    poller->news_count++;
    poller->since = RS_NEVER;
    if (poller->call) {
        rs_op *op = rs_engine_first_lane(engine, rank)->blocked_on;
        if (op && op->kind == RS_OP_POLL && news->end <= now) rs_path_join(&op->path, news);
        rs_poll_rouse(engine, rank);
    }
    for (const GSList *item = poller->sleepers; item; item = item->next) {
        rs_op *poll = item->data;
        if (news->end <= now) rs_path_join(&poll->path, news);
        set_timer(poll, rs_time_max(now, rs_time_add(poll->start, poll->duration)));
    }
    g_clear_slist(&poller->sleepers, NULL);
}

uint32_t rs_poll_news_count(const rs_engine *engine, int rank) {
    return engine->ranks[rank].poller.news_count;
}

rs_time rs_poll_horizon(const rs_engine *engine, rs_time lookahead) {
    rs_time now = engine->queue.now;
    if (engine->is_eventful || engine->due_ranks->len > 0) return now;
    rs_time next_poll = engine->timers_left_in_round > 0 ? now : rs_queue_earliest(&engine->poll_timers);
    /* A new flow changes the rates of those under way at once. */
    if (next_poll != RS_NEVER && engine->transfer_ends == RS_NEVER) next_poll = rs_time_add(next_poll, lookahead);
    return MIN(MIN(next_poll, engine->transfer_ends), rs_queue_earliest(&engine->queue));
}

/* The promise is for polls that all fail, so no message may be waiting that a later one could find. */
void rs_poll_promise(rs_engine *engine, int rank, rs_time time) {
    engine->ranks[rank].poller.silent_until = engine->ranks[rank].unexpected.first ? 0 : time;
}

/* The search starts where the last one failed, so it is quick until all loops have a promise. */
rs_time rs_poll_promised_horizon(rs_engine *engine) {
    rs_time soon = engine->queue.now + RS_MICROSECOND, horizon = rs_queue_earliest(&engine->queue);
    if (engine->is_eventful || engine->due_ranks->len > 0 || engine->transfer_ends != RS_NEVER) return 0;
    for (guint i = 0; i < engine->lanes->len && horizon > soon; i++) {
        engine->least_silent = (engine->least_silent + (i > 0)) % engine->lanes->len;
        const rs_lane *lane = engine->lanes->pdata[engine->least_silent];
        const rs_poller *poller = poller_of(lane);
        if (lane->blocked_on && lane->blocked_on->kind == RS_OP_POLL && !poller->asleep)
            horizon = MIN(horizon, lane->blocked_on->is_open_ended ? poller->silent_until : 0);
    }
    return horizon > soon ? horizon : 0;
}

/* No message from @p source arrives before this time. */
static rs_time silent_until(const rs_engine *engine, int source) {
    if (source == RS_ANY || engine->ranks[source].departed.first || engine->ranks[source].lanes > 1) return 0;
    const rs_lane *lane = rs_engine_first_lane(engine, source);
    const rs_op *op = lane->blocked_on;
    if (lane->done) return RS_NEVER;
    if (op && op->kind == RS_OP_COMPUTE) return op->path.end;
    return op && op->kind == RS_OP_POLL && !poller_of(lane)->asleep ? op->start + op->duration : 0;
}

/* While nothing is in flight, a collective is stuck until the next event, or until another member joins it. Those that
 * have joined and only poll can do nothing for it. */
static rs_time stuck_until(const rs_engine *engine, const rs_collective *collective) {
    rs_time until = rs_queue_earliest(&engine->queue), soon = engine->queue.now + RS_MICROSECOND;
    bool has_streams = engine->lanes->len > (guint)engine->rank_count;
    if (engine->is_eventful || engine->due_ranks->len > 0 || engine->transfer_ends != RS_NEVER || has_streams) return 0;
    for (int member = 0; member < collective->group->size && until > soon; member++)
        if (!rs_collective_has_member(collective, member))
            until = MIN(until, silent_until(engine, collective->group->ranks[member]));
    return until > soon ? until : 0;
}

rs_time rs_poll_own_horizon(const rs_engine *engine, int rank, const int *source) {
    const rs_rank *own = &engine->ranks[rank];
    rs_time horizon = source ? silent_until(engine, *source) : RS_NEVER;
    int others = own->in_background;
    if (others > MOST_SOURCES || own->lanes > 1) return 0;
    for (const rs_op *receive = own->posted.first; receive; receive = receive->next, others--)
        horizon = MIN(horizon, silent_until(engine, receive->envelope.peer));
    if (others == 1 && own->collective) return MIN(horizon, stuck_until(engine, own->collective->collective));
    return others == 0 ? horizon : 0;
}
