#include "host/ranks/wait.h"

#include "api/protocol/yielding.h"
#include "host/processes/children.h"
#include "host/processes/output.h"
#include "host/ranks/progress.h"
#include "host/ranks/run_ahead.h"

#include <sched.h>

enum { YIELDS = 200 };

/* Once the run has failed, the other ranks have this long to print the reason. */
static const gint64 grace_us = G_TIME_SPAN_SECOND;

static int64_t real_nanoseconds(void) {
    return g_get_monotonic_time() * (RS_MICROSECOND / RS_NANOSECOND);
}

bool rs_rank_forward_output(rs_rank_process *process, rs_unread_output unread) {
    if (!unread.bytes[RS_CHILD_STDOUT] && !unread.bytes[RS_CHILD_STDERR]) return false;
    process->host->callbacks.await_earlier(process);
    if (process->state != RS_RANK_ENDED)
        rs_host_check_output(process->host, rs_output_forward(&process->output, unread));
    return true;
}

static bool has_posted(const void *rank) {
    const rs_rank_process *process = rank;
    return atomic_load(&process->channel->posted.value) != process->consumed;
}

static bool yield_to(const rs_rank_process *process) {
    static rs_yielder yielder = {.most_yields = YIELDS, .real_clock = real_nanoseconds};
    yielder.ranks = process->host->ranks <= RS_MOST_YIELDING_RANKS ? process->host->ranks : 0;
    return rs_yield_until(&yielder, has_posted, process);
}

static bool is_grace_over(rs_host *host) {
    if (!rs_engine_failed(host->engine)) return false;
    if (!host->grace_ends) host->grace_ends = g_get_monotonic_time() + grace_us;
    return g_get_monotonic_time() > host->grace_ends;
}

static rs_wait_result wait_for_request(rs_rank_process *process, rs_time beyond, rs_time *reached) {
    rs_host *host = process->host;
    rs_signal *posted = &process->channel->posted;
    if (has_posted(process)) return RS_WAIT_POSTED;
    if (process->record.spin) rs_rank_give_head_start(process);
    if (has_posted(process) || (process->record.spin && rs_signal_spin(posted, process->consumed, sched_getcpu())))
        return RS_WAIT_POSTED;
    /* Before MPI_Init and after MPI_Finalize, the process is just as likely to have ended, which raises no signal. So
     * there the first check is made without yielding or sleeping. */
    bool is_started = process->state == RS_RANK_STARTED, is_known_to_compute = process->open_compute != NULL;
    if (is_started && !is_known_to_compute && yield_to(process)) return RS_WAIT_POSTED;
    int sleep_ms = is_started && (is_known_to_compute || beyond == RS_NEVER) ? 1 : 0;
    while (!rs_signal_wait(posted, process->consumed, sleep_ms)) {
        /* The order matters: whatever was seen before the channel was found empty came before the next request. */
        rs_termination termination;
        bool ended = rs_child_has_ended(process->output.child, &termination);
        *reached = beyond == RS_NEVER ? 0 : rs_rank_progress(process);
        rs_unread_output unread = rs_output_unread(&process->output);
        if (has_posted(process)) break;
        sleep_ms = rs_rank_forward_output(process, unread) ? 0 : CLAMP(2 * sleep_ms, 1, RS_LONGEST_SLEEP_MS);
        if (sleep_ms == RS_LONGEST_SLEEP_MS && process->rank == 0) rs_output_prompt(&process->output);
        if (ended || is_grace_over(host) || !host->callbacks.check_silent_rank(process, g_get_monotonic_time()))
            return RS_WAIT_ABANDONED;
        if (*reached > beyond) return RS_WAIT_COMPUTING;
    }
    return RS_WAIT_POSTED;
}

rs_wait_result rs_rank_wait(rs_rank_process *process, rs_time beyond, rs_time *reached) {
    /* Before their start and after their finish, ranks are waited for in the order of their numbers. So the lower ones
     * are done with their files by now. */
    if (process->state != RS_RANK_STARTED && !process->host->gave_up_file_order)
        rs_rank_set_file_order(process, RS_FILES_IN_ORDER);
    process->is_awaited = true;
    rs_wait_result result = wait_for_request(process, beyond, reached);
    process->is_awaited = false;
    return result;
}
