#include "host/front_end/polls.h"

#include "host/front_end/call.h"
#include "host/ranks/lanes.h"
#include "sim/polling.h"

#include <stdio.h>

/* A horizon is never further ahead than this, so that the host gets to check the deadlines now and then. */
static const rs_time furthest_horizon = 10000 * RS_MICROSECOND;

static const rs_poll_request *poll_of(const rs_rank_lane *lane) {
    return &lane->current.request.poll;
}

static rs_time end_of_poll(const rs_rank_lane *lane) {
    const rs_rank_record *record = &lane->process->record;
    rs_time start = CLAMP(lane->current.request.clock, lane->lane->path.end, RS_TIME_LIMIT);
    return lane->index > 0 ? start + record->poll_cost : rs_noise_finish(&record->noise, start, record->poll_cost);
}

/* Nobody can know whether a loop that counts its iterations will ever end, so this only warns. */
static void warn_of_endless_polling(rs_host *host, const rs_op *poll) {
    enum { SECONDS = 10 };
    gint64 now = g_get_monotonic_time();
    if (host->has_warned_of_hang || now < host->next_poll_check) return;
    rs_time last_notification = rs_last_notification(host->engine);
    if (last_notification != host->last_notification || host->quiet_since == 0) host->quiet_since = now;
    host->last_notification = last_notification;
    bool is_overdue = now - host->quiet_since > SECONDS * G_TIME_SPAN_SECOND;
    host->next_poll_check = now + (is_overdue ? G_TIME_SPAN_MILLISECOND : G_TIME_SPAN_SECOND);
    host->has_warned_of_hang = is_overdue && rs_only_pollers_left(host->engine);
    if (host->has_warned_of_hang)
        fprintf(stderr,
                "ranksim: warning: for %d s nothing has happened but polls in vain, such as rank %d's %s. Its loop "
                "keeps count or reads a clock, so it may yet end; --max-time stops it and shows who waits for what\n",
                SECONDS, poll->lane->rank, poll->label);
}

/* The little work that a program does just before a poll counts as part of it, so that the engine sees an unbroken
 * series. */
rs_op *rs_host_poll(rs_rank_lane *lane) {
    bool is_suspension = lane->current.request.kind == RS_REQUEST_SUSPEND;
    const rs_poll_request *poll = is_suspension ? &(rs_poll_request){.backs_off = true} : poll_of(lane);
    rs_op *op = rs_host_new_op(lane, RS_OP_POLL);
    op->spec.duration = end_of_poll(lane) - lane->lane->path.end;
    op->backs_off = poll->backs_off;
    op->is_steady = poll->is_steady;
    op->is_loop = op->is_open_ended = poll->is_in_loop && lane->index == 0 && !poll->backs_off;
    op->spec.waits_for_gpu = poll->is_for_gpu;
    if (!op->backs_off) warn_of_endless_polling(lane->process->host, op);
    return op;
}

/* Whether the program's memory can change while it polls. */
static bool is_exposed(const rs_rank_lane *lane) {
    return lane->current.request.exposed || lane->process->lane_count > 1;
}

rs_op *rs_host_peek(const rs_rank_lane *lane) {
    const rs_request *request = &lane->current.request;
    if (request->kind != RS_REQUEST_POLL || !request->poll.probe.exists) return NULL;
    return rs_engine_peek(lane->process->host->engine, lane->process->rank, request->poll.probe.envelope);
}

bool rs_host_has_notification(const rs_rank_lane *lane) {
    const rs_rank_process *process = lane->process;
    return process->has_completions ||
           (is_exposed(lane) && rs_rank_notification_count(process) != process->notifications_at_resume) ||
           rs_host_peek(lane);
}

/* The time before which a poll like the lane's current one cannot succeed, as in conservative parallel simulation. */
static rs_time find_horizon(const rs_rank_lane *lane) {
    const rs_rank_process *process = lane->process;
    const rs_host *host = process->host;
    const rs_request *request = &lane->current.request;
    /* Shared memory and the other libraries' bootstraps affect a rank at once, so there is no lookahead with them. */
    bool has_only_messages =
        host->findings->apis == 1U << RS_API_MPI && !request->alone && !host->peer_memory_is_mapped;
    rs_time horizon = rs_poll_horizon(host->engine, has_only_messages ? host->lookahead : 0);
    if (has_only_messages && request->poll.silent_until > 0)
        horizon = MAX(horizon, rs_poll_promised_horizon(host->engine));
    if (!is_exposed(lane)) {
        const int *source = request->poll.probe.exists ? &request->poll.probe.envelope.peer : NULL;
        horizon = MAX(horizon, rs_poll_own_horizon(host->engine, process->rank, source));
    }
    return MIN(horizon, MIN(process->record.deadline, rs_engine_now(host->engine) + furthest_horizon));
}

/* Read the rank's next request, which may go on with the loop.
 * @return when its next poll ends; or when its last one did, if the loop is over. */
static rs_time follow_loop(rs_rank_lane *lane, rs_op *loop) {
    rs_time now = rs_engine_now(lane->process->host->engine);
    const rs_request *request = &lane->current.request;
    loop->is_open_ended = false;
    if (rs_engine_failed(lane->process->host->engine) || !rs_rank_fetch_request(lane)) return now;
    bool goes_on = request->kind == RS_REQUEST_POLL && request->poll.is_in_loop;
    if (!goes_on && request->kind != RS_REQUEST_END_OF_LOOP) return now;
    lane->is_unserved = false;
    lane->awaits_answer = loop->is_open_ended = goes_on;
    loop->is_steady = request->poll.is_steady;
    loop->loop_work += request->poll.work;
    bool may_promise = goes_on && !is_exposed(lane) && !lane->process->has_completions;
    rs_poll_promise(lane->process->host->engine, lane->process->rank, may_promise ? request->poll.silent_until : 0);
    return MAX(now, goes_on ? end_of_poll(lane) : MIN(request->clock, RS_TIME_LIMIT));
}

/* The other polls of an iteration may look for other things, so all must have failed since the last notification. And
 * the rank makes those polls itself when it is resumed, so it would see a write to its memory too early. */
static bool may_skip(const rs_rank_lane *lane) {
    rs_rank_process *process = lane->process;
    const rs_loop_iteration *iteration = &poll_of(lane)->iteration;
    if (iteration->polls == 0 || iteration->time <= 0) return false;
    uint64_t notifications_before = process->notifications_at_last_iteration;
    process->notifications_at_last_iteration = rs_rank_notification_count(process);
    return iteration->polls == 1 ||
           (!is_exposed(lane) && notifications_before == process->notifications_at_last_iteration);
}

/* The rank is to make the polls from @p clock up to now, which all failed, so its completions are held back. */
static void resume_in_the_past(rs_rank_lane *lane, rs_time clock) {
    rs_rank_process *process = lane->process;
    rs_replies replies = process->replies;
    bool has_completions = process->has_completions;
    process->replies = (rs_replies){0};
    rs_rank_resume(
        lane, (rs_answer){.clock = clock, .horizon = rs_engine_now(process->host->engine), .horizon_is_for_all = true});
    rs_replies_clear(&process->replies);
    process->replies = replies;
    process->has_completions = has_completions;
}

/* A notification has ended the skipping. Account for the iterations that went by.
 * @return the end of the first poll that can see the notification. */
static rs_time skip_iterations(rs_rank_lane *lane, rs_op *loop) {
    rs_rank_process *process = lane->process;
    rs_loop_iteration iteration = poll_of(lane)->iteration;
    rs_noise noise = process->record.noise;
    noise.slowdown = 1; /* the iteration's time includes that already */
    rs_time now = rs_engine_now(process->host->engine), from = process->skipping_since;
    int64_t iterations = (rs_noise_presence(&noise, now) - rs_noise_presence(&noise, from)) / iteration.time;
    if (iterations == 0 || rs_noise_finish(&noise, from, iterations * iteration.time) < now) iterations++;
    if (iteration.polls > 1) iterations--;
    rs_time end = rs_noise_finish(&noise, from, iterations * iteration.time);
    loop->loop_work += iterations * iteration.work;
    process->skipping_since = 0;
    if (iteration.polls == 1) return MAX(now, end);
    resume_in_the_past(lane, end);
    return follow_loop(lane, loop);
}

rs_time rs_host_prolong_loop(rs_rank_lane *lane, rs_op *loop) {
    rs_rank_process *process = lane->process;
    rs_time now = rs_engine_now(process->host->engine);
    if (process->skipping_since > 0) return skip_iterations(lane, loop);
    if (rs_host_has_notification(lane)) {
        loop->is_open_ended = false;
        return now;
    }
    if (may_skip(lane)) {
        process->skipping_since = now;
        return RS_NEVER;
    }
    warn_of_endless_polling(process->host, loop);
    rs_rank_resume(lane, (rs_answer){.clock = now, .horizon = find_horizon(lane)});
    return follow_loop(lane, loop);
}
