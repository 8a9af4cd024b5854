#include "host/front_end/collective_data.h"

#include "host/front_end/call.h"
#include "host/front_end/transpose.h"
#include "host/ranks/memory.h"
#include "host/ranks/state.h"
#include "sim/group.h"

#include <string.h>

typedef struct collective_data {
    int size;
    char *result; /* all the inputs joined, or the reduction of the first `folded` members' */
    uint64_t result_bytes;
    int folded;
    int first; /* the member that entered first */
    bool timing_only;
    bool has_tried_transposing, is_transposed;
    rs_host_call *calls[]; /* by member; NULL for one that has not entered */
} collective_data;

static void free_collective_data(void *data) {
    collective_data *self = data;
    for (int member = 0; member < self->size; member++) rs_host_call_free(self->calls[member]);
    g_free(self->result);
    g_free(self);
}

static bool check_size(const rs_host_call *call, uint64_t expected, uint64_t actual) {
    if (expected != actual)
        rs_rank_fail(call->process, RS_EXIT_FAILURE,
                     "%s: the counts here make %" G_GUINT64_FORMAT " B, but the other ranks' make %" G_GUINT64_FORMAT
                     " B; they must agree",
                     call->request.call, expected, actual);
    return expected == actual;
}

static void give(const rs_host_call *call, const char *result, uint64_t bytes) {
    rs_span output = call->request.output;
    if (check_size(call, output.bytes, bytes)) rs_rank_write_memory(call->process, call->request.call, output, result);
}

/* Block number @p block of @p data, which is divided as @p owner divides its own input. */
static rs_span block_of(const rs_host_call *owner, const char *data, int block) {
    const uint64_t *offsets = owner->table;
    uint64_t each = owner->request.spec.bytes;
    if (!offsets) return (rs_span){(char *)data + each * (uint64_t)block, each};
    return (rs_span){(char *)data + offsets[block], offsets[block + 1] - offsets[block]};
}

/* The size of block number @p block by the counts of @p call. A call without a table knows only its own block. */
static uint64_t size_of_block(const rs_host_call *call, int block) {
    const uint64_t *offsets = call->table;
    return offsets ? offsets[block + 1] - offsets[block] : call->request.spec.bytes;
}

static void check_block(const rs_host_call *call, int block, const rs_host_call *other, int its_block) {
    if (other && size_of_block(call, block) != size_of_block(other, its_block))
        rs_rank_fail(call->process, RS_EXIT_FAILURE,
                     "%s: the counts here make a block of %" G_GUINT64_FORMAT
                     " B, but those of rank %d make it %" G_GUINT64_FORMAT " B; they must agree",
                     call->request.call, size_of_block(call, block), other->process->rank,
                     size_of_block(other, its_block));
}

/* Nothing is sent for an empty block, so counts that disagree could otherwise look like a deadlock. An all-to-all's
 * table lists the blocks that the member sends, and then those that it receives. */
static void check_counts(const collective_data *self, const rs_op *op) {
    const rs_host_call *call = op->front_end_data;
    bool has_root = op->spec.collective_kind == RS_GATHER || op->spec.collective_kind == RS_SCATTER;
    if (has_root && op->spec.member != op->spec.root)
        check_block(call, op->spec.member, self->calls[op->spec.root], op->spec.member);
    for (int other = 0; call->table && other < self->size; other++) {
        if (op->spec.collective_kind != RS_ALLTOALL) {
            check_block(call, other, self->calls[has_root ? other : self->first], other);
            continue;
        }
        check_block(call, other, self->calls[other], self->size + op->spec.member);
        check_block(call, self->size + other, self->calls[other], op->spec.member);
    }
}

void rs_collective_data_enter(rs_op *member) {
    rs_attachment *attachment = &member->collective->front_end;
    if (!attachment->data) {
        collective_data *added = g_malloc0(sizeof *added + (size_t)member->group->size * sizeof(rs_host_call *));
        added->size = member->group->size;
        added->first = member->spec.member;
        *attachment = (rs_attachment){added, free_collective_data};
    }
    collective_data *self = attachment->data;
    self->calls[member->spec.member] = member->front_end_data;
    self->timing_only |= self->calls[member->spec.member]->request.timing_only;
    if (member->spec.counts_agree) check_counts(self, member);
}

static void consume(rs_host_call *call) {
    call->input_consumed = true;
    g_clear_pointer(&call->copy, g_free);
}

/* A user-defined operator has to run in one of the program's processes, so it runs as an upcall in that of
 * @p worker. */
static void apply_user_operator(collective_data *self, rs_host_call *next, const rs_host_call *worker) {
    rs_upcall apply = worker->request.collective.apply;
    rs_span before = {(char *)apply.wanted.address - self->result_bytes, self->result_bytes};
    if (!check_size(worker, apply.wanted.bytes, self->result_bytes)) return;
    rs_rank_write_memory(worker->process, worker->request.call, before, self->result);
    rs_rank_write_memory(worker->process, worker->request.call, apply.wanted, rs_host_call_input(next));
    rs_rank_run_upcall(worker->process, worker->request.call, apply, self->result);
}

/* Reduce the next member's input into the result. @p worker is a member that is parked in the collective. */
static void fold_next(collective_data *self, const rs_host_call *worker) {
    rs_host_call *next = self->calls[self->folded++];
    rs_reduction reduction = worker->request.collective.reduction;
    uint64_t bytes = next->request.input.bytes;
    if (next->request.collective.has_no_input) return;
    if (!self->result) {
        rs_host_call_input(next);
        self->result = g_steal_pointer(&next->copy);
        self->result_bytes = bytes;
    } else if (!check_size(next, bytes, self->result_bytes) || bytes == 0) {
        return;
    } else if (reduction.how == RS_USER_OPERATOR) {
        apply_user_operator(self, next, worker);
    } else {
        for (uint64_t done = 0; done < bytes; done += RS_BOUNCE_BYTES) {
            uint64_t piece = MIN(bytes - done, RS_BOUNCE_BYTES);
            rs_reduce(reduction, self->result + done, rs_host_call_input_piece(next, done, piece), piece);
        }
    }
    consume(next);
}

static bool is_still_running(const rs_host_call *call) {
    return !rs_engine_failed(call->process->host->engine);
}

/* @return false if the run has failed, in which case there is no result. */
static bool fold_all(collective_data *self, const rs_host_call *worker) {
    while (self->folded < self->size && is_still_running(worker)) fold_next(self, worker);
    return is_still_running(worker);
}

/* Only the latest prefix is kept, so the members before this one are given theirs on the way. */
static void scan_through(collective_data *self, int member, bool inclusive) {
    while (self->folded <= member && is_still_running(self->calls[member])) {
        rs_host_call *next = self->calls[self->folded];
        rs_host_call_input(next); /* before its output overwrites it */
        if (!inclusive && self->folded > 0) give(next, self->result, self->result_bytes);
        fold_next(self, self->calls[member]);
        if (inclusive) give(next, self->result, self->result_bytes);
    }
}

static void join_inputs(collective_data *self) {
    if (self->result) return;
    GString *joined = g_string_new(NULL);
    for (int member = 0; member < self->size; member++) {
        rs_host_call *call = self->calls[member];
        if (!call) continue;
        g_string_append_len(joined, rs_host_call_input(call), (gssize)call->request.input.bytes);
        consume(call);
    }
    self->result_bytes = joined->len;
    self->result = g_string_free(joined, FALSE);
}

/* Give a member of an all-to-all its block of every member's input. */
static void give_column(collective_data *self, int member) {
    g_autoptr(GString) column = g_string_sized_new(self->calls[member]->request.output.bytes);
    for (int source = 0; source < self->size; source++) {
        if (!self->calls[source]) continue;
        rs_span block = block_of(self->calls[source], rs_host_call_input(self->calls[source]), member);
        g_string_append_len(column, block.address, (gssize)block.bytes);
    }
    give(self->calls[member], column->str, column->len);
}

static void give_block(const rs_host_call *call, const rs_host_call *owner, const char *data) {
    rs_span block = block_of(owner, data, call->request.spec.member);
    give(call, block.address, block.bytes);
}

static void give_total(const collective_data *self, const rs_host_call *call) {
    const rs_collective_request *request = &call->request.collective;
    uint64_t bytes = request->has_no_input ? call->request.output.bytes : self->result_bytes;
    if (request->result_offset + bytes <= self->result_bytes) give(call, self->result + request->result_offset, bytes);
}

static void give_result(collective_data *self, const rs_op *member) {
    const rs_collective *collective = member->collective;
    rs_host_call *call = member->front_end_data, *root = self->calls[collective->root];
    bool everyone_entered = collective->entered == self->size;
    switch (collective->kind) {
    case RS_BCAST:
        if (call != root) give(call, rs_host_call_input(root), root->request.input.bytes);
        break;
    case RS_SCATTER:
        if (call->request.output.address || call != root) give_block(call, root, rs_host_call_input(root));
        break;
    case RS_GATHER:
    case RS_ALLGATHER:
        if (everyone_entered || call->request.output.bytes > 0) join_inputs(self);
        if (call == root || collective->kind == RS_ALLGATHER) give(call, self->result, self->result_bytes);
        break;
    case RS_ALLTOALL:
        if (everyone_entered && !self->has_tried_transposing)
            self->is_transposed = rs_transpose(self->calls, self->size);
        self->has_tried_transposing = true;
        if (!self->is_transposed) give_column(self, member->spec.member);
        break;
    case RS_REDUCE:
    case RS_ALLREDUCE:
        if (everyone_entered && fold_all(self, call) && call->request.output.bytes > 0) give_total(self, call);
        break;
    case RS_REDUCE_SCATTER:
        if (fold_all(self, call)) give_block(call, call, self->result);
        break;
    case RS_SCAN:
    case RS_EXSCAN: scan_through(self, member->spec.member, collective->kind == RS_SCAN); break;
    default: break;
    }
}

bool rs_collective_data_leave(rs_op *member) {
    collective_data *self = member->collective->front_end.data;
    rs_host_call *call = member->front_end_data;
    if (self->timing_only) return false;
    /* A member that gets nothing may leave before the others have come, unless it is part of a scan. */
    bool is_in_scan = member->spec.bytes > 0 &&
                      (member->spec.collective_kind == RS_SCAN || member->spec.collective_kind == RS_EXSCAN);
    if (call->request.output.bytes > 0 || is_in_scan || member->collective->entered == self->size)
        give_result(self, member);
    if (!call->input_consumed && call->request.input.bytes > 0) rs_host_call_input(call);
    return true;
}
