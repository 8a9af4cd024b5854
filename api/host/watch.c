/* Waits for a guest that is running, and meanwhile passes on its output and sees to the deadlines. */
#include "api/host/guest.h"

#include <stdio.h>
#include <time.h>

enum { SPINS = 200, LONGEST_NAP_MS = 64 };

/* Failures are reported in order of simulated time, unless the rank whose turn it is keeps us waiting this long. */
static const gint64 patience_us = 2 * G_TIME_SPAN_SECOND;

int64_t rs_signal_clock(void) {
    return g_get_monotonic_time() * (RS_MICROSECOND / RS_NANOSECOND);
}

bool rs_guest_forward_output(rs_guest *guest, rs_backlog backlog) {
    rs_host_check_output(guest->host, rs_output_forward(&guest->output, backlog));
    return backlog.bytes[0] || backlog.bytes[1];
}

static bool has_posted(const rs_guest *guest) {
    return atomic_load(&guest->channel->posted.value) != guest->consumed;
}

static void look_for_other_failures(const rs_guest *waited_for) {
    rs_host *host = waited_for->host;
    rs_ending ending;
    for (rs_guest *guest = host->guests; guest < host->guests + host->ranks && !rs_engine_failed(host->engine);
         guest++) {
        if (guest == waited_for || guest->state == RS_GUEST_GONE ||
            !rs_process_has_ended(guest->output.process, &ending))
            continue;
        if (guest->state <= RS_GUEST_STARTED && guest->latest.request.kind != RS_REQUEST_ABORT)
            while (rs_guest_next_request(guest) && guest->latest.request.kind != RS_REQUEST_ABORT) continue;
        rs_guest_judge_ending(guest);
    }
}

static bool is_out_of_patience(rs_host *host) {
    if (!rs_engine_failed(host->engine)) return false;
    if (!host->patience_ends) host->patience_ends = g_get_monotonic_time() + patience_us / 2;
    return g_get_monotonic_time() > host->patience_ends;
}

/* In nanoseconds; 0 if it cannot be read. */
static uint64_t cpu_time(const rs_guest *guest) {
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(guest->channel->pid, &clock) != 0 || clock_gettime(clock, &used) != 0) return 0;
    return (uint64_t)used.tv_sec * (RS_SECOND / RS_NANOSECOND) + (uint64_t)used.tv_nsec;
}

static bool is_overworked(const rs_guest *guest) {
    const rs_channel *channel = guest->channel;
    uint64_t limit = channel->gauge.limit, work = 0;
    if (limit == 0 || guest->state != RS_GUEST_STARTED) return false;
    if (channel->record.compute == RS_COMPUTE_COUNTED)
        rs_guest_is_readable(guest, (rs_span){channel->gauge.counter, sizeof work}, &work);
    else
        work = cpu_time(guest);
    return work > limit && limit == channel->gauge.limit;
}

/* The watchdog. From outside, a spin looks like any other work, so it can only warn. */
static void look_for_spin(const rs_guest *guest, uint64_t *busy_since) {
    enum { PROGRAM_SECONDS = 5, KERNEL_SECONDS = 30 };
    if (!guest->latest.request.exposed || guest->host->warned_of_spin) return;
    uint64_t now = cpu_time(guest);
    bool in_kernel = guest->running->index > 0;
    int seconds = in_kernel ? KERNEL_SECONDS : PROGRAM_SECONDS;
    if (!*busy_since) *busy_since = now;
    if (now < *busy_since + (uint64_t)seconds * (RS_SECOND / RS_NANOSECOND)) return;
    guest->host->warned_of_spin = true;
    fprintf(
        stderr,
        "ranksim: warning: rank %d has been busy for %d s %s %s. If it is spinning on memory, no write can reach it "
        "there; wait in a call such as shmem_wait_until or MPI_Win_sync instead\n",
        guest->rank, seconds, in_kernel ? "in the kernel" : "without a call, after",
        guest->running->current.request.call);
}

/* A stream runs only while its rank is in a call, so a thread that waits for it in some other way waits for ever. */
static void look_for_stranded_stream(const rs_guest *guest, gint64 silence) {
    enum { SECONDS = 10 };
    if (guest->running->index > 0 || silence < SECONDS * G_TIME_SPAN_SECOND || guest->host->warned_of_spin) return;
    for (guint i = 1; i < guest->lanes->len && !guest->host->warned_of_spin; i++)
        guest->host->warned_of_spin = !((const rs_guest_lane *)guest->lanes->pdata[i])->resting;
    if (guest->host->warned_of_spin)
        fprintf(
            stderr,
            "ranksim: warning: rank %d has made no call for %d s, and its streams cannot go on until it does. If it is "
            "waiting for a callback, call cudaStreamSynchronize first\n",
            guest->rank, SECONDS);
}

rs_news rs_guest_watch(rs_guest *guest) {
    rs_signal *posted = &guest->channel->posted;
    if (has_posted(guest) || (guest->channel->record.spin && rs_signal_watch(posted, guest->consumed)))
        return RS_POSTED;
    gint64 look_around_at = 0, silent_since = 0;
    uint64_t busy_since = 0;
    /* Outside MPI_Init and MPI_Finalize, it is as likely that the process has ended, which raises no signal. */
    int nap = guest->state == RS_GUEST_STARTED;
    for (int spins = nap * SPINS; !rs_signal_wait(posted, guest->consumed, spins, nap); spins = 0) {
        /* In this order: what was so before the channel was seen empty precedes the next request. */
        rs_ending ending;
        bool ended = rs_process_has_ended(guest->output.process, &ending), overworked = is_overworked(guest);
        rs_backlog backlog = rs_output_backlog(&guest->output);
        if (has_posted(guest)) break;
        nap = rs_guest_forward_output(guest, backlog) ? 0 : CLAMP(2 * nap, 1, LONGEST_NAP_MS);
        if (nap == LONGEST_NAP_MS && guest->rank == 0) rs_output_prompt(&guest->output);
        if (ended || is_out_of_patience(guest->host)) return RS_NO_NEWS;
        if (overworked) return RS_OVERWORKED;
        if (nap == LONGEST_NAP_MS) look_for_spin(guest, &busy_since);

        gint64 now = g_get_monotonic_time();
        if (!silent_since) silent_since = now;
        if (busy_since) look_for_stranded_stream(guest, now - silent_since);
        if (now > guest->host->real_deadline) {
            rs_guest_time_out(guest);
            return RS_NO_NEWS;
        }
        if (look_around_at && now > look_around_at) look_for_other_failures(guest);
        if (!look_around_at || now > look_around_at) look_around_at = now + patience_us;
    }
    return RS_POSTED;
}
