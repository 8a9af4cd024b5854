#include "host/ranks/run_ahead.h"

/* A pause has paid if the rank has posted this many requests during it. After one that has not, the next needs a
 * streak that is twice as long. */
enum { PAUSE_MICROSECONDS = 30, REQUESTS_THAT_PAY = 16, SHORTEST_STREAK = 32, LONGEST_STREAK = 1 << 16 };

void rs_rank_correct_request(rs_rank_process *process, rs_request *request) {
    rs_run_ahead *ahead = &process->ahead;
    if (ahead->lag != 0) request->clock = rs_time_add(request->clock, ahead->lag);
    if (!request->runs_ahead || request->spec.kind != RS_OP_SEND || rs_take_room(&ahead->room, request->input.bytes))
        return;
    request->parks = true;
    request->spec.background = request->spec.is_blocking = false;
}

static bool is_intact(uint64_t race_word) {
    return race_word == rs_race_word((uint32_t)race_word);
}

/* A host that is far behind learns of many lost races at once, and leaves the word in the rank's cache meanwhile. */
static bool loses_race(rs_rank_process *process) {
    rs_run_ahead *ahead = &process->ahead;
    uint32_t earlier_races = ahead->races++;
    uint64_t found = 0;
    if (ahead->known_losses == 0) {
        if (rs_win_race(&process->channel->races, earlier_races, &found)) return false;
        if (!is_intact(found)) rs_rank_fail(process, RS_EXIT_FAILURE, RS_CHANNEL_OVERWRITTEN);
        ahead->known_losses = (uint32_t)found - earlier_races;
    }
    ahead->known_losses--;
    return true;
}

static rs_time take_lag(rs_run_ahead *ahead) {
    rs_time lag = ahead->lag;
    ahead->lag = 0;
    return lag;
}

bool rs_rank_absorb_answer(rs_rank_process *process, rs_answer *answer) {
    const rs_request *request = &process->latest.request;
    rs_run_ahead *ahead = &process->ahead;
    bool is_send = request->spec.kind == RS_OP_SEND;
    process->host->race_streak = request->runs_ahead ? process->host->race_streak + 1 : 0;
    if (!request->runs_ahead || (!is_send && !loses_race(process))) {
        answer->lag = take_lag(ahead);
        return false;
    }
    /* The rank took its send to end at once, and charged itself for the call. */
    rs_time assumed_end = request->clock;
    if (is_send) assumed_end = rs_noise_finish(&process->record.noise, assumed_end, process->record.call_cost);
    ahead->lag += MAX(answer->clock, request->clock) - assumed_end;
    ahead->room = answer->room;
    ahead->peer_memory_is_mapped = answer->peer_memory_is_mapped;
    process->parked = false;
    rs_replies_discard(&process->replies);
    return true;
}

rs_answer rs_rank_catch_up(rs_rank_process *process) {
    rs_run_ahead *ahead = &process->ahead;
    process->host->race_streak = 0;
    return (rs_answer){
        .lag = take_lag(ahead), .room = ahead->room, .peer_memory_is_mapped = ahead->peer_memory_is_mapped};
}

bool rs_rank_is_ahead(const rs_rank_process *process) {
    uint64_t word = atomic_load(&process->channel->races);
    return is_intact(word) && (uint32_t)word != process->ahead.races;
}

/* A rank that fills its buffer needs the host. */
static bool all_buffers_have_room(const rs_host *host) {
    for (const rs_rank_process *process = host->processes; process < host->processes + host->ranks; process++)
        if (atomic_load(&process->channel->posted.value) > RS_BUFFER_BYTES / 4 * 3) return false;
    return true;
}

void rs_rank_give_head_start(rs_rank_process *process) {
    rs_host *host = process->host;
    if (host->race_streak < SHORTEST_STREAK + host->streak_to_pause || !all_buffers_have_room(host)) return;
    g_usleep(PAUSE_MICROSECONDS);
    if (atomic_load(&process->channel->posted.value) >= process->consumed + REQUESTS_THAT_PAY * sizeof(rs_request)) {
        host->streak_to_pause = 0;
        return;
    }
    host->race_streak = 0;
    host->streak_to_pause = MIN(2 * host->streak_to_pause + SHORTEST_STREAK, LONGEST_STREAK);
}
