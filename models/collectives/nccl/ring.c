/* NCCL's ring. It passes through all the GPUs of a node and then on to the next node, so a lap crosses the network only
 * once for each node. Each channel enters the nodes by another NIC. ring_order.h defines the steps, and each step's
 * data is pipelined in slices (protocols.h).
 *
 * A broadcast or a reduce opens the ring into a chain that starts or ends at the root. With many slices, the chain
 * moves the vector in about the time of one hop.
 *
 *     allreduce           2 (p-1) alpha + 2 (p-1)/p n beta + (p-1)/p n gamma
 *     broadcast, reduce   (p-1) alpha + n beta, and n gamma for a reduce */
#include "models/collectives/nccl/channels.h"
#include "models/collectives/nccl/local_rings.h"
#include "models/collectives/ring_order.h"

/* Behind NVSwitches, a ring can enter by one NIC and leave by its neighbour, so that no data is relayed. Every other
 * node then swaps the two, which keeps the ring on its rails (graph/connect.cc). */
static bool pairs_its_nics(const rs_nccl_communicator *communicator, int node) {
    return communicator->layout->nodes > 1 && !communicator->lacks_nics &&
           !rs_nccl_state_of(communicator->machine)->keeps_to_rails && rs_nccl_is_all_nvlink(&communicator->graphs) &&
           rs_communicator_kind(communicator, node)->node.nvswitches > 0 &&
           rs_communicator_rails(communicator, node) % 2 == 0;
}

/* @return how many members the node has. */
static int pass_node(rs_nccl_communicator *communicator, int node, int channel, int *order) {
    int nic = channel % rs_communicator_rails(communicator, node);
    bool is_paired = pairs_its_nics(communicator, node);
    if (is_paired && rs_nccl_state_of(communicator->machine)->cross_nic == 2) nic ^= node % 2;
    int size =
        rs_communicator_local_order(communicator, node, channel, rs_communicator_entry(communicator, node, nic), order);
    if (!is_paired) return size;
    const rs_layout *layout = communicator->layout;
    int last = layout->members[layout->starts[node] + rs_communicator_entry(communicator, node, nic ^ 1)], i = 1;
    while (order[i] != last) i++;
    for (; i < size - 1; i++) order[i] = order[i + 1];
    order[size - 1] = last;
    return size;
}

static void lay_channel(rs_channels *channels, int channel) {
    int size = channels->group->size, position = 0;
    g_autofree int *order = g_new0(int, size);
    g_autofree uint64_t *exits = g_new0(uint64_t, size);
    for (int node = 0, placed = 0; node < channels->layout->nodes; node++) {
        int first = placed;
        placed += pass_node(channels->communicator, node, channel, order + placed);
        /* The last GPU may be one whose NIC is dead, so the ring then leaves by the NIC that it entered by. */
        if (channels->communicator->lacks_nics)
            exits[order[placed - 1]] = rs_member_nics(channels->communicator, order[first])->mask;
    }

    channels->closed = rs_ring_laps(channels->kind) > 0;
    while (order[position] != channels->root) position++;
    if (channels->kind == RS_REDUCE) position = rs_ring_next(position, size);
    for (int hops = channels->closed ? size : rs_ring_steps_per_lap(size); hops > 0; hops--) {
        int from = order[position];
        position = rs_ring_next(position, size);
        int to = order[position];
        rs_channel_add_hop(channels, channel,
                           (rs_hop){.from = from, .to = to, .source = from, .sink = to, .exit_nics = exits[from]});
    }
}

static const rs_textbook_cost costs[] = {
    {.kinds = RS_FOR(RS_BCAST), .alpha = "(p-1)", .beta = "1", .holds = "pipelined"},
    {.kinds = RS_FOR(RS_REDUCE), .alpha = "(p-1)", .beta = "1", .gamma = "1", .holds = "pipelined"},
    {.kinds = RS_FOR(RS_ALLGATHER), .alpha = "(p-1)", .beta = "(p-1)"},
    {.kinds = RS_FOR(RS_REDUCE_SCATTER), .alpha = "(p-1)", .beta = "(p-1)", .gamma = "(p-1)"},
    {.kinds = RS_FOR(RS_ALLREDUCE), .alpha = "2(p-1)", .beta = "2(p-1)/p", .gamma = "(p-1)/p"},
};

const rs_algorithm rs_nccl_ring = {
    .name = "ring",
    .kinds =
        RS_FOR(RS_BCAST) | RS_FOR(RS_ALLGATHER) | RS_FOR(RS_REDUCE) | RS_FOR(RS_ALLREDUCE) | RS_FOR(RS_REDUCE_SCATTER),
    .lay_channel = lay_channel,
    .is_nccl_ring = true,
    .idea = "Each rank only ever sends to the next: many steps, but no byte is sent that need not be.",
    .costs = costs,
};
