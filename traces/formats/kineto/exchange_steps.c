/* The steps of a kernel that communicates. Its recorded time includes waiting for peers, and holds for one network
 * only, so it is used just where the profile does not say what was sent. */
#include "text/input.h"
#include "traces/formats/kineto/profile.h"

/* The splits may count rows rather than elements, so they share out the input. */
static bool list_blocks(const rs_exchange *exchange, int size, uint64_t *offsets) {
    const GArray *rows = exchange->sent.first;
    double all_rows = 0;
    for (guint i = 0; rows && i < rows->len; i++) all_rows += g_array_index(rows, double, i);
    if (exchange->blocks ? (int)exchange->blocks->len != size
                         : !rows || exchange->sent.is_cut || (int)rows->len != size || exchange->input_bytes < 0)
        return false;
    for (int i = 0; i < size; i++)
        offsets[i + 1] =
            offsets[i] + (exchange->blocks ? g_array_index(exchange->blocks, uint64_t, i)
                                           : (uint64_t)llround((double)exchange->input_bytes *
                                                               g_array_index(rows, double, i) / fmax(all_rows, 1)));
    return true;
}

static void size_all_to_all(const rs_casting *casting, const rs_exchange *exchange, int size, rs_trace_step *step,
                            uint64_t *offsets) {
    bool is_listed = !casting->mirror && list_blocks(exchange, size, offsets);
    step->block_sizes = is_listed ? RS_LISTED_BLOCKS : RS_UNEVEN_BLOCKS;
    step->offsets = is_listed ? offsets : NULL;
    if (!is_listed && (exchange->sent.first || !exchange->group_size))
        rs_casting_remark(casting, RS_GUESSED, "equal blocks in an all-to-all");
    if (is_listed && exchange->has_guessed_blocks)
        rs_casting_remark(casting, RS_GUESSED,
                          "the blocks that PyTorch cut from an all-to-all's splits, from the members' totals");
}

/* At another scale the whole buffer stays the same, as a model's shards add up to the model. */
static void describe_collective(const rs_casting *casting, const rs_exchange *exchange, int size, rs_trace_step *step,
                                uint64_t *offsets) {
    int recorded_size = exchange->group_size ? exchange->group_size
                        : casting->mirror    ? casting->mirror->recorded_ranks
                                             : size;
    double whole = (double)MAX(exchange->input_bytes, 0);
    step->kind = RS_STEP_COLLECTIVE;
    step->collective = exchange->collective;
    if (step->collective == RS_ALLGATHER || step->collective == RS_GATHER) whole *= recorded_size;
    /* PyTorch's versions differ on which of a scatter's two counts is that of one block. */
    if (step->collective == RS_SCATTER && exchange->output_bytes > 0)
        whole = fmin(whole > 0 ? whole : INFINITY, (double)exchange->output_bytes) * recorded_size;
    step->bytes =
        (int64_t)fmin(ceil(whole / (rs_collective_has_blocks(step->collective) ? size : 1)), RS_LARGEST_TRANSFER);
    step->block_sizes = RS_GUESSED_BLOCKS;
    if (step->collective == RS_ALLTOALL) size_all_to_all(casting, exchange, size, step, offsets);
    if (step->collective == RS_ALLGATHER && exchange->has_guessed_blocks)
        rs_casting_remark(casting, RS_GUESSED, "equal blocks in an uneven allgather");
    if (!rs_collective_has_root(step->collective)) return;
    if (exchange->other_member >= 0 && exchange->other_member < size)
        step->root = exchange->other_member;
    else
        rs_casting_remark(casting, RS_GUESSED, "that a collective's root is its first member");
}

/* @return the global rank, or -1 if nothing shows it. */
static int find_peer(const rs_exchange *exchange, const rs_group *group, int member) {
    int other = exchange->other_member;
    if (exchange->peer >= 0) return exchange->peer;
    if (other >= 0 && other < group->size && (other != member || exchange->own_member >= 0)) return group->ranks[other];
    return group->size == 2 ? group->ranks[1 - member] : -1;
}

/* @return FALSE if it does not say what to do, or with an error. */
static gboolean describe_message(const rs_casting *casting, const rs_exchange *exchange, int number, int member,
                                 rs_trace_step *step, GError **error) {
    rs_catalogue *catalogue = casting->writer->catalogue;
    int peer = find_peer(exchange, rs_catalogue_group(catalogue, number), member);
    if (exchange->group_size == 0 && exchange->own_member >= 0 && exchange->own_member != member) {
        return rs_refuse(error, "this send or receive is within a group, and does not say which; profile with "
                                "PyTorch 2.3 or later");
    }
    if (peer >= 0 && rs_catalogue_member(catalogue, number, peer) < 0)
        return rs_refuse(error, "its peer, rank %d, is not in the kernel's process group; the file is damaged", peer);
    step->kind = exchange->kind == RS_SEND_EXCHANGE ? RS_STEP_SEND : RS_STEP_RECEIVE;
    step->bytes = MAX(MAX(exchange->input_bytes, exchange->output_bytes), 0);
    step->peer = peer;
    step->context = number;
    step->peer_memory = RS_DEVICE_MEMORY;
    return peer >= 0;
}

/* @return FALSE if it does not say what to do, or with an error. */
static gboolean write_operation(const rs_casting *casting, const rs_exchange *exchange, rs_lane_writer *lane,
                                rs_trace_step step, GError **error) {
    rs_catalogue *catalogue = casting->writer->catalogue;
    if (exchange->kind == RS_UNKNOWN_EXCHANGE) return FALSE;
    if (rs_exchange_is_message(exchange) && casting->mirror)
        return rs_refuse(
            error, "this is a send or a receive, and the peer's file is missing; name the folder of all ranks' files");
    int number = rs_exchange_group(casting, exchange, error);
    if (number < 0) return FALSE;
    int member = rs_catalogue_member(catalogue, number, casting->rank),
        size = rs_catalogue_group(catalogue, number)->size;
    if (member < 0)
        return rs_refuse(error, "rank %d is not in the kernel's process group; the file is damaged", casting->rank);
    g_autofree uint64_t *offsets = exchange->collective == RS_ALLTOALL ? g_new0(uint64_t, size + 1) : NULL;
    step.api = RS_API_NCCL;
    step.memory = RS_DEVICE_MEMORY;
    if (exchange->kind == RS_COLLECTIVE_EXCHANGE) {
        step.group = number;
        step.member = member;
        describe_collective(casting, exchange, size, &step, offsets);
    } else if (!describe_message(casting, exchange, number, member, &step, error)) {
        return FALSE;
    }
    if (exchange->group_size == 0)
        rs_casting_remark(casting, RS_GUESSED, "that a kernel with no process group is among all ranks");
    rs_write_step(lane, &step);
    return TRUE;
}

/* The messages of a batch go at once, or two ranks that both send first would wait for ever. */
gboolean rs_write_exchanges(const rs_casting *casting, const rs_exchange *first, rs_lane_writer *lane,
                            const rs_trace_step *like, GError **error) {
    g_autoptr(GArray) started = g_array_new(FALSE, FALSE, sizeof(rs_moment));
    bool lacks_size = false, lacks_peer = false;
    if (first->kind == RS_CONTINUED_EXCHANGE) return TRUE;
    for (const rs_exchange *part = first; part; part = part->next) {
        rs_trace_step step = *like;
        step.background = part->input_bytes < 0 || (first->next && rs_exchange_is_message(part));
        bool is_written = write_operation(casting, part, lane, step, error);
        if (*error) return FALSE;
        if (is_written && step.background) g_array_append_vals(started, (rs_moment[]){rs_last_operation(lane)}, 1);
        lacks_peer |= !is_written;
        lacks_size |= part->input_bytes < 0;
    }
    if (lacks_peer)
        rs_casting_remark(casting, RS_SKIPPED,
                          "an NCCL kernel that does not say what it sent to whom; it keeps its recorded time");
    else if (lacks_size)
        rs_casting_remark(casting, RS_GUESSED,
                          "that a kernel with no size takes its recorded time; profile with record_shapes=True");
    if (lacks_peer || lacks_size) rs_write_time(lane, RS_STEP_IDLE, like->at, first->recorded, (int)like->label);
    for (guint i = 0; i < started->len; i++) rs_write_wait(lane, g_array_index(started, rs_moment, i), like);
    return TRUE;
}
