#include "host/ranks/memory.h"

#include "host/ranks/channel.h"
#include "host/ranks/direct_access.h"
#include "host/ranks/lanes.h"
#include "host/ranks/termination.h"

#include <errno.h>
#include <string.h>

/* A transfer also fails if the process is dying, since it loses its memory some time before it is seen to have ended.
 * Then its death is the failure to report. */
static void check_for_death(rs_rank_process *process) {
    bool is_dying = errno == ESRCH;
    if (errno == EFAULT) return;
    while ((is_dying || !process->parked) && rs_rank_next_request(process) &&
           process->latest.request.kind != RS_REQUEST_ABORT)
        continue;
    rs_rank_check_termination(process);
}

/* The address is left out, since it differs from run to run. */
static void fail_transfer(rs_rank_process *process, const char *call, const char *which) {
    check_for_death(process);
    rs_rank_fail(process, RS_EXIT_FAILURE,
                 "%s: the %s buffer is not all valid memory; check the pointer and the count, "
                 "and that the buffer outlives the operation",
                 call, which);
}

void rs_rank_read_memory(rs_rank_process *process, const char *call, rs_span from, void *to) {
    if (from.bytes > 0 && !rs_rank_transfer(process, &from, 1, to, false)) fail_transfer(process, call, "send");
}

static void write_by_replies(rs_rank_process *process, rs_span to, const char *from) {
    for (uint64_t done = 0; done < to.bytes; done += RS_INLINE_BYTES)
        rs_replies_add(&process->replies, (rs_span){(char *)to.address + done, MIN(to.bytes - done, RS_INLINE_BYTES)},
                       from + done);
}

void rs_rank_write_memory(rs_rank_process *process, const char *call, rs_span to, const void *from) {
    if (!process->direct || to.bytes <= RS_INLINE_BYTES)
        write_by_replies(process, to, from);
    else if (!rs_rank_transfer(process, &to, 1, (char *)from, true))
        fail_transfer(process, call, "receive");
}

bool rs_rank_access_window(rs_rank_process *process, const rs_span *spans, size_t count, char *ours, bool writing) {
    if (process->direct) {
        bool reached = rs_rank_transfer(process, spans, count, ours, writing);
        if (!reached) check_for_death(process);
        return reached;
    }
    for (size_t i = 0; i < count; ours += spans[i++].bytes) {
        if (writing)
            write_by_replies(process, spans[i], ours);
        else
            rs_rank_run_upcall(process, "", (rs_upcall){.wanted = spans[i]}, ours);
    }
    /* Other ranks may have mapped the window, so the write cannot wait. An empty upcall delivers the replies now. */
    if (writing) rs_rank_run_upcall(process, "", (rs_upcall){0}, NULL);
    return true;
}

void rs_rank_run_upcall(rs_rank_process *process, const char *call, rs_upcall upcall, void *to) {
    if (!rs_rank_halt(process) || rs_engine_failed(process->host->engine)) return;
    rs_request interrupted = process->latest.request;
    rs_rank_answer(process, (rs_answer){.kind = RS_ANSWER_UPCALL, .upcall = upcall});
    const rs_request *reply = rs_rank_next_request(process);
    if (!reply || reply->kind != RS_REQUEST_UPCALL_DONE || process->latest.payload_bytes != upcall.wanted.bytes) {
        rs_rank_check_termination(process);
        rs_rank_fail(process, RS_EXIT_FAILURE, "%s: a user-defined operator must not communicate", call);
    } else if (upcall.wanted.bytes > 0) {
        memcpy(to, process->latest.payload, upcall.wanted.bytes);
    }
    process->latest.request = interrupted;
}
