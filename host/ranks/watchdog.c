#include "host/ranks/watchdog.h"

#include "host/processes/children.h"
#include "host/ranks/channel.h"
#include "host/ranks/file_order.h"
#include "host/ranks/progress.h"
#include "host/ranks/run_ahead.h"
#include "host/ranks/termination.h"
#include "host/ranks/wait.h"

#include <stdio.h>

/* Failures are reported in order of simulated time, unless the rank that the engine waits for is silent this long. */
static const gint64 failure_scan_us = 2 * G_TIME_SPAN_SECOND;

/* A rank that has died ahead of time would not have got so far yet, had it waited for its answers. */
static void scan_for_other_failures(const rs_rank_process *waited_for) {
    rs_host *host = waited_for->host;
    rs_termination termination;
    for (rs_rank_process *process = host->processes;
         process < host->processes + host->ranks && !rs_engine_failed(host->engine); process++) {
        if (process == waited_for || process->state == RS_RANK_ENDED || rs_rank_is_ahead(process) ||
            !rs_child_has_ended(process->output.child, &termination))
            continue;
        rs_host_give_up_compute_order(host);
        if ((process->state == RS_RANK_LAUNCHED || process->state == RS_RANK_STARTED) &&
            process->latest.request.kind != RS_REQUEST_ABORT)
            while (rs_rank_next_request(process) && process->latest.request.kind != RS_REQUEST_ABORT) continue;
        rs_rank_check_termination(process);
    }
}

/* A rank whose memory others can write may be spinning on it, in code that does not call our spin hook. */
static void warn_of_spin(rs_rank_process *process) {
    enum { PROGRAM_SECONDS = 5, KERNEL_SECONDS = 30 };
    if (!process->latest.request.exposed || process->host->has_warned_of_hang) return;
    uint64_t now = rs_rank_cpu_time(process);
    bool in_kernel = process->running->index > 0;
    int seconds = in_kernel ? KERNEL_SECONDS : PROGRAM_SECONDS;
    if (!process->busy_since) process->busy_since = now;
    if (now < process->busy_since + (uint64_t)seconds * (RS_SECOND / RS_NANOSECOND)) return;
    process->host->has_warned_of_hang = true;
    fprintf(
        stderr,
        "ranksim: warning: rank %d has been busy for %d s %s %s. If it is spinning on memory, no write can reach it "
        "there; wait in a call such as shmem_wait_until or MPI_Win_sync instead\n",
        process->rank, seconds, in_kernel ? "in the kernel" : "without a call, after",
        process->running->current.request.call);
}

/* A stream runs only while its rank is in a call, so a thread that waits for it in some other way waits for ever. */
static void warn_of_stuck_stream(rs_rank_process *process, gint64 silence) {
    enum { SECONDS = 10 };
    if (process->running->index > 0 || silence < SECONDS * G_TIME_SPAN_SECOND || process->host->has_warned_of_hang)
        return;
    for (int i = 1; i < process->lane_count && !process->host->has_warned_of_hang; i++)
        process->host->has_warned_of_hang = !rs_rank_lane_at(process, i)->is_idle;
    if (process->host->has_warned_of_hang)
        fprintf(
            stderr,
            "ranksim: warning: rank %d has made no call for %d s, and its streams cannot go on until it does. If it is "
            "waiting for a callback, call cudaStreamSynchronize first\n",
            process->rank, SECONDS);
}

bool rs_watchdog_check(rs_rank_process *process, gint64 now) {
    rs_host *host = process->host;
    if (!process->silent_since) process->silent_since = now;
    gint64 silence = now - process->silent_since;
    if (silence > RS_LONGEST_SLEEP_MS * G_TIME_SPAN_MILLISECOND) warn_of_spin(process);
    if (process->busy_since) warn_of_stuck_stream(process, silence);
    if (now > host->real_deadline) {
        rs_rank_time_out(process);
        return false;
    }
    if (silence > failure_scan_us && now > host->last_failure_scan + failure_scan_us) {
        host->last_failure_scan = now;
        scan_for_other_failures(process);
        rs_host_check_file_deadlock(process, silence);
    }
    return true;
}
