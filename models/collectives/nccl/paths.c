#include "models/collectives/nccl/paths.h"

#include "models/collectives/nccl/settings.h"
#include "models/transport/legs.h"

#include <string.h>

/* The GPU of the sender's node that is nearest to the NICs of @p mask, among those that it reaches over NVLink and
 * itself. @return -1 if none of them uses these NICs. */
static int find_relay(rs_machine *machine, const rs_node_kind *kind, int gpu, uint64_t mask) {
    int best = rs_nccl_nics_of(machine, kind, gpu)->mask == mask ? gpu : -1;
    for (int other = 0; other < kind->node.count[RS_GPU]; other++) {
        const rs_gpu_nics *nics = rs_nccl_nics_of(machine, kind, other);
        rs_node_route unused;
        if (nics->mask == mask && (best < 0 || nics->distance < rs_nccl_nics_of(machine, kind, best)->distance) &&
            rs_node_nvlink_route(&kind->node, gpu, other, &unused))
            best = other;
    }
    return best;
}

/* @return the GPU whose memory the NICs read, which may be the sender's own. */
static int choose_exit(rs_machine *machine, const rs_node_kind *kind, int gpu, uint64_t rail, rs_relaying relaying) {
    const rs_nccl_state *state = rs_nccl_state_of(machine);
    const rs_gpu_nics *own = rs_nccl_nics_of(machine, kind, gpu);
    if (machine->costs[RS_API_NCCL].limits.avoids_nvlink || (!state->pxn && relaying != RS_RELAY_ALWAYS)) return gpu;
    bool must = state->keeps_to_rails || relaying == RS_RELAY_ALWAYS;
    if (own->is_near && (own->mask == rail || (!must && relaying == RS_RELAY_IF_NEEDED))) return gpu;
    int relay = find_relay(machine, kind, gpu, rail);
    return relay >= 0 && (must || rs_nccl_nics_of(machine, kind, relay)->is_near) ? relay : gpu;
}

/* One more than the number of the NIC at @p index in @p mask, which wraps round. */
static int8_t nic_at(uint64_t mask, int index) {
    for (index %= __builtin_popcountll(mask); index > 0; index--) mask &= mask - 1;
    return (int8_t)(__builtin_ctzll(mask) + 1);
}

/* Those of @p nics in the node of @p rank whose cables are alive. If there are none, the fabric fails over. */
static uint64_t live_nics(const rs_machine *machine, int rank, uint64_t nics) {
    uint64_t live = nics & ~rs_nccl_dead_nics(machine, machine->places[rank].node);
    return live ? live : nics;
}

/* There are as many stripes as load both ends' NICs evenly. The last stays in the machine's transport, and those before
 * it are appended. */
static void find_stripes(rs_machine *machine, rs_endpoints ends, uint64_t bytes, int connection, uint64_t from_nics,
                         uint64_t to_nics) {
    int stripes = __builtin_popcountll(from_nics);
    while (stripes % __builtin_popcountll(to_nics) != 0) stripes += __builtin_popcountll(from_nics);
    rs_transport *transport = machine->transport;
    g_autoptr(GArray) earlier = stripes > 1 ? g_array_new(FALSE, FALSE, sizeof(rs_share)) : NULL;
    double cap = INFINITY;
    for (int stripe = 0; stripe < stripes; stripe++) {
        ends.from_nic = nic_at(from_nics, stripe);
        ends.to_nic = nic_at(to_nics, stripe);
        rs_transport_find(machine, ends, bytes, connection);
        cap = MIN(cap, transport->cap * stripes);
        if (stripe < stripes - 1) g_array_append_vals(earlier, transport->shares, (guint)transport->count);
    }
    if (!earlier) return;
    for (guint i = 0; i < earlier->len; i++)
        rs_add_share(transport, g_array_index(earlier, rs_share, i).link, g_array_index(earlier, rs_share, i).weight);
    for (int i = 0; i < transport->count; i++) transport->shares[i].weight /= stripes;
    transport->cap = cap;
    transport->stripes = stripes;
}

/* The shares stay in the order of travel. */
static void prepend_relay(rs_machine *machine, int rank, const rs_node_route *nvlink) {
    rs_transport *transport = machine->transport;
    rs_share added[G_N_ELEMENTS(nvlink->links)];
    size_t before = (size_t)transport->count;
    rs_add_node_route(machine, machine->places[rank].node, nvlink,
                      1 + machine->costs[RS_API_NCCL].link_loss[RS_INTRA_NODE]);
    memcpy(added, transport->shares + before, nvlink->count * sizeof *added);
    memmove(transport->shares + nvlink->count, transport->shares, before * sizeof *added);
    memcpy(transport->shares, added, nvlink->count * sizeof *added);
    for (int stage = 0; stage < transport->stage_count; stage++) transport->stage_end[stage] += nvlink->count;
}

/* The rate of the NVLinks between two GPUs of a mesh, which is 0 if there are none. */
static double nvlink_rate(const rs_node *node, int from, int to) {
    rs_node_route route;
    return rs_node_nvlink_route(node, from, to, &route) ? g_array_index(node->links, rs_link, route.links[0]).bandwidth
                                                        : 0;
}

/* A send between GPUs of a mesh that no NVLink joins goes through a GPU that has links to both, which NCCL calls NVB.
 * @return the first of those with the fastest links, or -1 if the send needs none or there is none. */
static int find_bridge(const rs_machine *machine, rs_endpoints ends) {
    const rs_node *node = rs_machine_node(machine, ends.from);
    if (node->nvswitches > 0 || rs_is_between_nodes(machine, ends) || machine->costs[RS_API_NCCL].limits.avoids_nvlink)
        return -1;
    int from = rs_machine_gpu(machine, ends.from, ends.from_memory),
        to = rs_machine_gpu(machine, ends.to, ends.to_memory), best = -1;
    if (from == to || nvlink_rate(node, from, to) > 0) return -1;
    double most = 0;
    for (int gpu = 0; gpu < node->count[RS_GPU]; gpu++) {
        double rate = fmin(nvlink_rate(node, from, gpu), nvlink_rate(node, gpu, to));
        if (rate > most) best = gpu;
        most = fmax(most, rate);
    }
    return best;
}

rs_transport *rs_nccl_find_path(rs_machine *machine, rs_endpoints ends, uint64_t bytes, int connection,
                                rs_nccl_exit exit) {
    rs_transport *transport = machine->transport;
    ends.is_direct = true;
    bool is_between_gpus =
        ends.api == RS_API_NCCL && ends.from_memory != RS_HOST_MEMORY && ends.to_memory != RS_HOST_MEMORY;
    int bridge = is_between_gpus && exit.relaying == RS_RELAY_TO_RAIL ? find_bridge(machine, ends) : -1;
    if (bridge < 0 && (!is_between_gpus || rs_reach_of(machine, ends) != RS_REACH_NETWORK)) {
        rs_transport_find(machine, ends, bytes, connection);
        return transport;
    }
    const rs_node_kind *kind = rs_machine_kind(machine, ends.from);
    int gpu = rs_machine_gpu(machine, ends.from, ends.from_memory);
    rs_node_route nvlink;
    if (bridge >= 0 && rs_node_nvlink_route(&kind->node, gpu, bridge, &nvlink)) {
        ends.from_memory = rs_gpu_memory(bridge);
        rs_transport_find(machine, ends, bytes, connection);
        prepend_relay(machine, ends.from, &nvlink);
        return transport;
    }
    uint64_t rail =
        rs_nccl_nics_of(machine, rs_machine_kind(machine, ends.to), rs_machine_gpu(machine, ends.to, ends.to_memory))
            ->mask;
    int exit_gpu = exit.nics ? choose_exit(machine, kind, gpu, exit.nics, RS_RELAY_ALWAYS)
                             : choose_exit(machine, kind, gpu, rail, exit.relaying);
    bool has_rail = 63 - __builtin_clzll(rail) < kind->node.count[RS_NIC];
    uint64_t from_nics =
        rs_nccl_state_of(machine)->keeps_to_rails && has_rail ? rail : rs_nccl_nics_of(machine, kind, exit_gpu)->mask;
    ends.from_memory = rs_gpu_memory(exit_gpu);
    find_stripes(machine, ends, bytes, connection, live_nics(machine, ends.from, exit.nics ? exit.nics : from_nics),
                 live_nics(machine, ends.to, rail));
    if (rs_node_nvlink_route(&kind->node, gpu, exit_gpu, &nvlink)) prepend_relay(machine, ends.from, &nvlink);
    return transport;
}
