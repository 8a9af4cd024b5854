/* From a call's arguments to its event. */
#include "traces/recorder/invocation.h"

#include <stdlib.h>

/* The letters for what is sent, or for what is received. */
typedef struct side {
    char count, type, counts, types;
} side;

static const side sent = {'c', 't', 'v', 'y'}, received = {'C', 'T', 'V', 'Y'};

static int64_t block_bytes(const rs_invocation *self, side letters, int index) {
    rs_word counts = rs_word_of(self, letters.counts);
    bool is_long = self->entry->has_long_counts;
    int64_t count = counts ? (is_long ? ((const int64_t *)counts)[index] : ((const int *)counts)[index])
                    : !rs_has(self, letters.count) ? rs_has(self, letters.type)
                    : is_long                      ? (int64_t)rs_word_of(self, letters.count)
                                                   : rs_int_of(self, letters.count);
    return rs_bytes_of(count, rs_has(self, letters.types) ? rs_handle_at(rs_word_of(self, letters.types), index)
                                                          : rs_word_of(self, letters.type));
}

static void describe_collective(const rs_invocation *self, rs_known_comm comm, rs_spooled *event) {
    bool is_in_place = rs_has(self, 'b') && rs_word_of(self, 'b') == rs_real.in_place;
    bool is_scattered_to = rs_recorded_calls[event->call].detail == RS_SCATTER && event->peer != comm.member;
    side letters = is_in_place || is_scattered_to ? received : sent;
    if (comm.has_two_sides) return;
    if (rs_has(self, 'v') || rs_has(self, 'V')) event->flags |= RS_IS_UNEVEN;
    event->bytes = block_bytes(self, letters, comm.member);
    for (int i = 0; rs_has(self, letters.counts) && i < comm.size; i++) rs_log_list(block_bytes(self, letters, i));
}

/* @return the sources, and then the targets. */
static int *find_neighbours(rs_word comm, int member, int *sources, int *targets) {
    int topology = 0, is_weighted = 0;
    RS_ASK(Topo_test, comm, (rs_word)&topology);
    if (topology == rs_real.cartesian)
        RS_ASK(Cartdim_get, comm, (rs_word)sources);
    else if (topology == rs_real.graph)
        RS_ASK(Graph_neighbors_count, comm, (rs_word)member, (rs_word)sources);
    else
        RS_ASK(Dist_graph_neighbors_count, comm, (rs_word)sources, (rs_word)targets, (rs_word)&is_weighted);
    if (topology == rs_real.cartesian) *sources *= 2;
    if (topology == rs_real.cartesian || topology == rs_real.graph) *targets = *sources;
    size_t count = (size_t)*sources + (size_t)*targets;
    int *ranks = rs_log_resize(NULL, 2 * count * sizeof *ranks), *weights = ranks + count;
    for (int *half = ranks; half < weights && topology == rs_real.graph; half += *sources)
        RS_ASK(Graph_neighbors, comm, (rs_word)member, (rs_word)*sources, (rs_word)half);
    for (size_t i = 0; i < count && topology == rs_real.cartesian; i += 2)
        RS_ASK(Cart_shift, comm, i % (size_t)*sources / 2, 1, (rs_word)&ranks[i], (rs_word)&ranks[i + 1]);
    if (topology != rs_real.cartesian && topology != rs_real.graph)
        RS_ASK(Dist_graph_neighbors, comm, (rs_word)*sources, (rs_word)ranks, (rs_word)weights, (rs_word)*targets,
               (rs_word)(ranks + *sources), (rs_word)(weights + *sources));
    return ranks;
}

static void describe_neighbours(const rs_invocation *self, rs_known_comm comm, rs_spooled *event) {
    int targets = 0, *ranks = find_neighbours(rs_word_of(self, 'm'), comm.member, &event->peer, &targets);
    for (int i = 0; i < event->peer + targets; i++) {
        rs_log_list(rs_spooled_peer(ranks[i]));
        if (i >= event->peer) rs_log_list(ranks[i] < 0 ? 0 : block_bytes(self, sent, i - event->peer));
    }
    free(ranks);
}

static void list_requests(const rs_invocation *self) {
    int count = rs_has(self, 'o')                         ? rs_result_of(self, 'o')
                : rs_has(self, 'k') && !rs_has(self, 'i') ? rs_int_of(self, 'k')
                                                          : 1;
    const int *indices = (const int *)rs_word_of(self, rs_has(self, 'I') ? 'I' : 'i');
    for (int i = 0; i < count; i++) {
        int32_t source = 0, tag = 0;
        rs_log_list((int64_t)rs_handle_at(self->handles, indices ? indices[i] : i));
        if (!rs_has(self, 's')) continue;
        rs_read_status(rs_word_of(self, 's'), i, &source, &tag);
        rs_log_list(source);
        rs_log_list(tag);
    }
}

static void describe_sendrecv(const rs_invocation *self, bool announcing) {
    int32_t source = rs_spooled_peer(rs_int_of(self, 'P')), tag = rs_int_of(self, 'G');
    if (rs_has(self, 's') && !announcing) rs_read_status(rs_word_of(self, 's'), 0, &source, &tag);
    rs_log_list(announcing ? RS_SPOOLED_NOBODY : source);
    rs_log_list(tag);
}

/* A communicator that is being made in the background cannot be asked for its members, but a copy has its parent's. */
static void describe_creation(const rs_invocation *self, rs_spooled *event) {
    bool is_window = rs_has(self, 'N');
    rs_word made = rs_handle_at(rs_word_of(self, is_window ? 'N' : 'n'), 0);
    if (made == rs_real.null_comm) return;
    rs_word like = is_window || rs_has(self, 'r') ? rs_word_of(self, 'm') : made;
    rs_known_comm comm = rs_define_handle(is_window ? RS_WINDOW_HANDLE : RS_COMM_HANDLE, made, like);
    if (!event->comm) event->comm = comm.number;
}

static rs_known_comm find_comm(const rs_invocation *self) {
    if (rs_has(self, 'm')) return rs_find_handle(RS_COMM_HANDLE, rs_handle(rs_word_of(self, 'm')));
    if (rs_has(self, 'w')) return rs_find_handle(RS_WINDOW_HANDLE, rs_handle(rs_word_of(self, 'w')));
    if (!rs_has(self, 'X') && !rs_has(self, 'M')) return (rs_known_comm){0};
    rs_handle_kind kind = rs_has(self, 'X') ? RS_WINDOW_HANDLE : RS_MESSAGE_HANDLE;
    rs_known_comm comm = rs_find_handle(kind, rs_handle_at(self->handles, 0));
    rs_forget_handle(kind, rs_handle_at(self->handles, 0));
    return comm;
}

void rs_describe_call(const rs_invocation *self, bool announcing) {
    rs_call_kind kind = rs_recorded_calls[self->entry->call].kind;
    rs_known_comm comm = find_comm(self);
    rs_spooled event = {(uint16_t)self->entry->call, .begin = self->begin, .comm = comm.number,
                        .peer = rs_has(self, 'p') ? rs_spooled_peer(rs_int_of(self, 'p')) : RS_SPOOLED_ANY,
                        .tag = rs_has(self, 'g') ? rs_int_of(self, 'g') : RS_SPOOLED_ANY};
    event.flags = rs_has(self, 'r') * RS_HAS_REQUEST | announcing * RS_IS_ANNOUNCED |
                  (rs_has(self, 'l') && rs_int_of(self, 'l') == rs_real.exclusive_lock) * RS_IS_EXCLUSIVE |
                  (rs_int_of(self, 'a') & rs_real.no_check ? RS_IS_UNCHECKED : 0);
    if (rs_has(self, 'r')) event.request = rs_handle_at(rs_word_of(self, 'r'), 0);
    if (self->is_announced && !announcing) event.peer = RS_SPOOLED_NOBODY;
    switch (kind) {
    case RS_CALL_COLLECTIVE: describe_collective(self, comm, &event); break;
    case RS_CALL_NEIGHBOURS: describe_neighbours(self, comm, &event); break;
    case RS_CALL_CREATE: describe_creation(self, &event); break;
    case RS_CALL_FREE: rs_forget_handle(RS_COMM_HANDLE, rs_handle_at(self->handles, 0)); return;
    case RS_CALL_SENDRECV: describe_sendrecv(self, announcing); /* fall through */
    default: event.bytes = block_bytes(self, sent, 0);
    }
    if (rs_has(self, 'q')) list_requests(self);
    if (rs_has(self, 'e')) rs_list_group(rs_word_of(self, 'e'));
    if ((kind == RS_CALL_RECEIVE || kind == RS_CALL_PROBE) && rs_has(self, 's'))
        rs_read_status(rs_word_of(self, 's'), 0, &event.peer, &event.tag);
    if (kind == RS_CALL_PROBE && rs_has(self, 'M'))
        rs_remember_handle(RS_MESSAGE_HANDLE, rs_handle_at(rs_word_of(self, 'M'), 0), comm);
    rs_log_event(event);
}
