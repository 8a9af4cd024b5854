#include "host/front_end/call.h"

#include "host/program/sites.h"
#include "host/ranks/lanes.h"
#include "host/ranks/memory.h"

static rs_host_call *new_call(rs_rank_lane *lane) {
    rs_posted_request *posted = &lane->current;
    rs_host_call *call = rs_pool_take(&lane->process->host->calls, sizeof *call);
    *call = (rs_host_call){.process = lane->process,
                           .lane = lane,
                           .request = posted->request,
                           .request_id = RS_NO_REQUEST_ID,
                           .input_consumed = posted->request.timing_only};
    if (call->request.timing_only) lane->process->host->findings->timing_only_operations++;
    uint64_t table_bytes = MIN(call->request.table_bytes, posted->payload_bytes);
    if (table_bytes > 0) call->table = g_memdup2(posted->payload + posted->payload_bytes - table_bytes, table_bytes);
    if (call->request.uploaded) call->copy = g_steal_pointer(&posted->payload);
    return call;
}

void rs_host_call_free(rs_host_call *call) {
    g_free(call->copy);
    g_free(call->table);
    rs_pool_give(&call->process->host->calls, call);
}

const char *rs_host_call_input(rs_host_call *call) {
    if (call->copy) return call->copy;
    call->copy = g_malloc(call->request.input.bytes + 1);
    rs_rank_read_memory(call->process, call->request.call, call->request.input, call->copy);
    return call->copy;
}

const char *rs_host_call_input_piece(const rs_host_call *call, uint64_t offset, uint64_t bytes) {
    if (call->copy) return call->copy + offset;
    char *bounce = call->process->host->bounce;
    rs_rank_read_memory(call->process, call->request.call,
                        (rs_span){(char *)call->request.input.address + offset, bytes}, bounce);
    return bounce;
}

static void copy_message(const rs_host_call *send, const rs_host_call *receive, uint64_t bytes) {
    for (uint64_t done = 0; done < bytes && !rs_engine_failed(send->process->host->engine); done += RS_BOUNCE_BYTES) {
        rs_span piece = {(char *)receive->request.output.address + done, MIN(bytes - done, RS_BOUNCE_BYTES)};
        rs_rank_write_memory(receive->process, receive->request.call, piece,
                             rs_host_call_input_piece(send, done, piece.bytes));
    }
}

void rs_host_call_deliver(rs_host_call *send, const rs_host_call *receive) {
    uint64_t bytes = send->request.timing_only ? 0 : MIN(send->request.input.bytes, receive->request.output.bytes);
    if (send->copy && bytes > 0 && bytes <= RS_INLINE_BYTES)
        rs_replies_adopt(&receive->process->replies, (rs_span){receive->request.output.address, bytes},
                         g_steal_pointer(&send->copy));
    else
        copy_message(send, receive, bytes);
    send->input_consumed = true;
    /* MPI reports a mismatch itself, through the receive's status. */
    if (send->request.spec.api != RS_API_MPI && send->request.input.bytes != receive->request.output.bytes)
        rs_rank_fail(
            receive->process, RS_EXIT_FAILURE,
            "%s: the count makes %" G_GUINT64_FORMAT " B, but rank %d sends %" G_GUINT64_FORMAT " B; they must agree",
            receive->request.call, receive->request.output.bytes, send->process->rank, send->request.input.bytes);
}

void rs_host_call_access(rs_host_call *access, rs_rank_process *target) {
    const rs_request *request = &access->request;
    rs_reduction reduction = request->reduction;
    const rs_span *spans = access->table;
    size_t count = request->table_bytes / sizeof *spans;
    uint64_t bytes = request->output.bytes ? request->output.bytes : request->input.bytes;
    if (request->timing_only || count == 0 || !rs_rank_halt(target)) return;

    bool reads = request->output.bytes > 0 || reduction.how != RS_OVERWRITE, reached = true;
    g_autofree char *found = reads ? g_malloc0(bytes) : NULL;
    if (reads) {
        reached = rs_rank_access_window(target, spans, count, found, false);
        if (reduction.how != RS_KEEP) rs_host_call_input(access); /* before the output can overwrite it */
        rs_rank_write_memory(access->process, request->call, request->output, found);
        rs_reduce(reduction, found, access->copy, bytes);
    }
    if (reached && reduction.how != RS_KEEP)
        reached = rs_rank_access_window(target, spans, count, reads ? found : (char *)rs_host_call_input(access), true);
    if (!reached)
        rs_rank_fail(access->process, RS_EXIT_FAILURE,
                     "%s: the target is not valid memory of rank %d; check the displacement, and that the memory "
                     "outlives the window",
                     request->call, target->rank);
}

const char *rs_host_label(const rs_rank_lane *lane, const char *name) {
    const rs_rank_process *process = lane->process;
    return rs_site_label(process->host->sites, name, process->application, lane->current.request.site);
}

rs_op *rs_host_new_op(rs_rank_lane *lane, rs_op_kind kind) {
    rs_host_call *call = new_call(lane);
    rs_op *op = rs_op_new(lane->lane, kind, rs_host_label(lane, call->request.call));
    op->front_end_data = call;
    return op;
}
