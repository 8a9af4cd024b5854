/* The engine's operations as OTF2's records, with the sizes of collectives as Score-P gives them. */
#include "text/words.h"
#include "traces/otf2/export.h"

/* The last record of an operation. */
typedef struct ending {
    rs_op_kind kind;
    bool is_request, was_cancelled;
    uint64_t request, sent, received;
    uint32_t peer, tag; /* or a root */
    OTF2_CommRef comm;
    OTF2_CollectiveOp collective;
} ending;

static const OTF2_CollectiveOp collectives[RS_COLLECTIVE_KINDS][2] = {
    [RS_SENDRECV] = {OTF2_COLLECTIVE_OP_ALLTOALLV, OTF2_COLLECTIVE_OP_ALLTOALLV},
    [RS_BARRIER] = {OTF2_COLLECTIVE_OP_BARRIER},
    [RS_BCAST] = {OTF2_COLLECTIVE_OP_BCAST},
    [RS_SCATTER] = {OTF2_COLLECTIVE_OP_SCATTER, OTF2_COLLECTIVE_OP_SCATTERV},
    [RS_GATHER] = {OTF2_COLLECTIVE_OP_GATHER, OTF2_COLLECTIVE_OP_GATHERV},
    [RS_ALLGATHER] = {OTF2_COLLECTIVE_OP_ALLGATHER, OTF2_COLLECTIVE_OP_ALLGATHERV},
    [RS_ALLTOALL] = {OTF2_COLLECTIVE_OP_ALLTOALL, OTF2_COLLECTIVE_OP_ALLTOALLV},
    [RS_REDUCE] = {OTF2_COLLECTIVE_OP_REDUCE},
    [RS_ALLREDUCE] = {OTF2_COLLECTIVE_OP_ALLREDUCE},
    [RS_REDUCE_SCATTER] = {OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK, OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
    [RS_SCAN] = {OTF2_COLLECTIVE_OP_SCAN},
    [RS_EXSCAN] = {OTF2_COLLECTIVE_OP_EXSCAN}};

static rs_exported_lane *lane_of(rs_export *self, const rs_lane *lane) {
    rs_exported_lane *found = rs_export_lane(self, lane->rank, lane->index);
    if (!found->regions) found->regions = g_array_new(FALSE, FALSE, sizeof(OTF2_RegionRef));
    if (!found->endings) found->endings = g_array_new(FALSE, FALSE, sizeof(ending));
    return found;
}

static OTF2_TimeStamp stamp(rs_export *self, rs_exported_lane *lane, rs_time time) {
    lane->clock = rs_time_max(lane->clock, time);
    self->end = rs_time_max(self->end, time);
    return (OTF2_TimeStamp)lane->clock;
}

static OTF2_RegionRef region_named(const rs_export *self, const char *name) {
    return (OTF2_RegionRef)rs_number_name(self->region_names, self->region_numbers, name);
}

/* A group is held, so that no other can come to have its address. */
static OTF2_CommRef comm_for(const rs_export *self, rs_group *group, uint64_t context) {
    GHashTable *numbers = group ? self->comm_numbers : self->context_numbers;
    void *key = group ? group : GSIZE_TO_POINTER(context);
    if (g_hash_table_contains(numbers, key)) return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    bool is_first_context = !group && g_hash_table_size(numbers) == 0;
    OTF2_CommRef number = is_first_context ? 0 : self->comms->len;
    if (group) group->holds++;
    if (!is_first_context) g_ptr_array_add(self->comms, group);
    g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number));
    return number;
}

static void size_collective(const rs_op *op, ending *record) {
    uint64_t size = (uint64_t)op->group->size, member = (uint64_t)op->member, each = op->bytes;
    uint64_t all = op->offsets ? op->offsets[size] : each * size, at_root = op->member == op->root ? all : 0;
    uint64_t sizes[RS_COLLECTIVE_KINDS][2] = {[RS_SENDRECV] = {each, each},
                                              [RS_BCAST] = {at_root, each},
                                              [RS_SCATTER] = {at_root, each},
                                              [RS_GATHER] = {each, at_root},
                                              [RS_ALLGATHER] = {all, all},
                                              [RS_ALLTOALL] = {all, all},
                                              [RS_REDUCE] = {each, at_root},
                                              [RS_ALLREDUCE] = {all, all},
                                              [RS_REDUCE_SCATTER] = {all, all},
                                              [RS_SCAN] = {each * (size - member), each * (member + 1)},
                                              [RS_EXSCAN] = {each * (size - member - 1), each * member}};
    record->sent = sizes[op->collective_kind][0];
    record->received = sizes[op->collective_kind][1];
    record->peer = rs_collective_has_root(op->collective_kind) ? (uint32_t)op->root : OTF2_COLLECTIVE_ROOT_NONE;
    record->collective = collectives[op->collective_kind][op->uneven];
}

static bool is_request(const rs_op *op) {
    return op->background && !(op->kind == RS_OP_SEND && op->is_blocking);
}

static bool moves_memory(const rs_op *op) {
    return op->kind == RS_OP_PUT || (op->kind == RS_OP_ACCESS && op->lock == RS_NO_LOCK);
}

static ending ending_of(const rs_export *self, const rs_op *op) {
    ending record = {op->kind, is_request(op), .request = op->serial};
    if (op->kind == RS_OP_COLLECTIVE) {
        record.comm = comm_for(self, op->group, 0);
        size_collective(op, &record);
    } else if (op->kind == RS_OP_RECEIVE && !op->cancelled) {
        record.comm = comm_for(self, NULL, op->match->envelope.context);
        record.peer = (uint32_t)op->match->lane->rank;
        record.tag = (uint32_t)op->match->envelope.tag;
        record.received = op->match->bytes;
    } else {
        record.was_cancelled = op->cancelled && op->kind <= RS_OP_RECEIVE;
    }
    return record;
}

static void write_ending(const rs_exported_lane *lane, ending it) {
    OTF2_EvtWriter *to = lane->writer;
    OTF2_TimeStamp now = (OTF2_TimeStamp)lane->clock;
    if (it.was_cancelled)
        OTF2_EvtWriter_MpiRequestCancelled(to, NULL, now, it.request);
    else if (it.kind == RS_OP_SEND)
        OTF2_EvtWriter_MpiIsendComplete(to, NULL, now, it.request);
    else if (it.kind == RS_OP_RECEIVE && it.is_request)
        OTF2_EvtWriter_MpiIrecv(to, NULL, now, it.peer, it.comm, it.tag, it.received, it.request);
    else if (it.kind == RS_OP_RECEIVE)
        OTF2_EvtWriter_MpiRecv(to, NULL, now, it.peer, it.comm, it.tag, it.received);
    else if (it.kind == RS_OP_COLLECTIVE && it.is_request)
        OTF2_EvtWriter_NonBlockingCollectiveComplete(to, NULL, now, it.collective, it.comm, it.peer, it.sent,
                                                     it.received, it.request);
    else if (it.kind == RS_OP_COLLECTIVE)
        OTF2_EvtWriter_MpiCollectiveEnd(to, NULL, now, it.collective, it.comm, it.peer, it.sent, it.received);
    else
        OTF2_EvtWriter_RmaOpCompleteRemote(to, NULL, now, 0, it.request);
}

static void write_endings(rs_exported_lane *lane) {
    for (guint i = 0; i < lane->endings->len; i++) write_ending(lane, g_array_index(lane->endings, ending, i));
    g_array_set_size(lane->endings, 0);
}

/* For requests that had ended before anyone waited for them. */
static void test_requests(const rs_export *self, rs_exported_lane *lane) {
    if (lane->endings->len == 0) return;
    OTF2_EvtWriter_Enter(lane->writer, NULL, (OTF2_TimeStamp)lane->clock, region_named(self, "MPI_Testsome"));
    write_endings(lane);
    OTF2_EvtWriter_Leave(lane->writer, NULL, (OTF2_TimeStamp)lane->clock, region_named(self, "MPI_Testsome"));
}

static void write_beginning(const rs_export *self, const rs_exported_lane *lane, const rs_op *op) {
    OTF2_EvtWriter *to = lane->writer;
    OTF2_TimeStamp now = (OTF2_TimeStamp)lane->clock;
    uint32_t peer = (uint32_t)op->envelope.peer, tag = (uint32_t)op->envelope.tag;
    if (op->kind == RS_OP_SEND && is_request(op))
        OTF2_EvtWriter_MpiIsend(to, NULL, now, peer, comm_for(self, NULL, op->envelope.context), tag, op->bytes,
                                op->serial);
    else if (op->kind == RS_OP_SEND)
        OTF2_EvtWriter_MpiSend(to, NULL, now, peer, comm_for(self, NULL, op->envelope.context), tag, op->bytes);
    else if (op->kind == RS_OP_RECEIVE && is_request(op))
        OTF2_EvtWriter_MpiIrecvRequest(to, NULL, now, op->serial);
    else if (op->kind == RS_OP_COLLECTIVE && is_request(op))
        OTF2_EvtWriter_NonBlockingCollectiveRequest(to, NULL, now, op->serial);
    else if (op->kind == RS_OP_COLLECTIVE)
        OTF2_EvtWriter_MpiCollectiveBegin(to, NULL, now);
    else if (moves_memory(op) && op->bytes > 0 && op->returned_bytes > 0)
        OTF2_EvtWriter_RmaAtomic(to, NULL, now, 0, peer, OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE, op->bytes,
                                 op->returned_bytes, op->serial);
    else if (moves_memory(op))
        (op->returned_bytes ? OTF2_EvtWriter_RmaGet : OTF2_EvtWriter_RmaPut)(
            to, NULL, now, 0, peer, op->bytes + op->returned_bytes, op->serial);
}

static bool is_wait(const rs_op *op) {
    return op->kind >= RS_OP_WAIT;
}

static void on_started(void *self, rs_op *op) {
    rs_exported_lane *lane = lane_of(self, op->lane);
    OTF2_RegionRef region = region_named(self, rs_timeline_name(op));
    OTF2_TimeStamp start = stamp(self, lane, op->start);
    if (!is_wait(op)) test_requests(self, lane);
    OTF2_EvtWriter_Enter(lane->writer, NULL, start, region);
    write_beginning(self, lane, op);
    if (op->background) OTF2_EvtWriter_Leave(lane->writer, NULL, stamp(self, lane, op->path.end), region);
}

static void on_finished(void *self, rs_op *op) {
    rs_exported_lane *lane = lane_of(self, op->lane);
    bool has_ending = op->kind == RS_OP_SEND
                          ? is_request(op)
                          : op->kind == RS_OP_RECEIVE || op->kind == RS_OP_COLLECTIVE || moves_memory(op);
    ending record = has_ending ? ending_of(self, op) : (ending){0};
    if (op->background) {
        if (has_ending) g_array_append_val(lane->endings, record);
        lane->last_ending = op->path.end;
        return;
    }
    OTF2_TimeStamp end = stamp(self, lane, op->path.end);
    if (has_ending) write_ending(lane, record);
    if (is_wait(op)) write_endings(lane);
    OTF2_EvtWriter_Leave(lane->writer, NULL, end, region_named(self, rs_timeline_name(op)));
}

static void leave_regions(rs_exported_lane *lane, guint kept) {
    for (guint i = lane->regions->len; i-- > kept;)
        OTF2_EvtWriter_Leave(lane->writer, NULL, (OTF2_TimeStamp)lane->clock,
                             g_array_index(lane->regions, OTF2_RegionRef, i));
    g_array_set_size(lane->regions, kept);
}

/* Regions must nest, so leaving one leaves those inside it. */
static void on_crossed(void *self, const rs_lane *crosser, const char *name, bool enters) {
    rs_exported_lane *lane = lane_of(self, crosser);
    OTF2_RegionRef region = region_named(self, name);
    OTF2_TimeStamp now = stamp(self, lane, crosser->path.end);
    guint depth = lane->regions->len;
    while (!enters && depth > 0 && g_array_index(lane->regions, OTF2_RegionRef, depth - 1) != region) depth--;
    if (!enters && depth > 0) leave_regions(lane, depth - 1);
    if (!enters) return;
    OTF2_EvtWriter_Enter(lane->writer, NULL, now, region);
    g_array_append_val(lane->regions, region);
}

rs_subscriber rs_export_subscriber(rs_export *self) {
    return (rs_subscriber){self, .started = on_started, .finished = on_finished, .crossed = on_crossed};
}

void rs_export_end_lane(rs_export *self, rs_exported_lane *lane) {
    if (!lane->regions) return;
    stamp(self, lane, lane->last_ending);
    test_requests(self, lane);
    leave_regions(lane, 0);
    g_clear_pointer(&lane->regions, g_array_unref);
    g_clear_pointer(&lane->endings, g_array_unref);
}
