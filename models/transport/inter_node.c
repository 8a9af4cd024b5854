#include "models/transport/inter_node.h"

#include "models/transport/legs.h"

#include <string.h>

/* Ranks that may use only the NICs that each stripes over all rank those alike, so all prefer the first. */
static int nic_of(const rs_machine *machine, int rank, rs_memory memory, rs_api api) {
    if (memory != RS_HOST_MEMORY)
        return rs_node_gpu_nic(rs_machine_node(machine, rank), rs_machine_gpu(machine, rank, memory));
    int usable = machine->costs[api].nics;
    if (usable && usable <= machine->costs[api].rails) return 0;
    return usable ? machine->places[rank].nic % usable : machine->places[rank].nic;
}

static bool has_rdma(const rs_machine *machine, rs_api api) {
    return machine->platform->network.technology.rdma && !machine->costs[api].limits.uses_sockets;
}

static bool nic_reads_gpu(const rs_machine *machine, rs_api api, const rs_node *node, int gpu_device, int nic_device) {
    rs_p2p_level level = rs_machine_gpudirect(machine, api, node);
    return has_rdma(machine, api) && rs_node_reaches(node, level, gpu_device, nic_device);
}

/* A GPU that uses @p nic and that @p gpu reaches over NVLink, or -1. */
static int find_relay(const rs_node *node, int gpu, int nic, rs_node_route *nvlink) {
    for (int relay = 0; relay < node->count[RS_GPU]; relay++)
        if (rs_node_gpu_nic(node, relay) == nic && rs_node_nvlink_route(node, gpu, relay, nvlink)) return relay;
    return -1;
}

/* Pick the sender's NIC. Where each rail is a network of its own, that is the receiver's, and GPU data first crosses
 * NVLink to the GPU beside it. */
static int reach_rail(const rs_machine *machine, rs_endpoints ends, int to_nic, int *from_device) {
    const rs_place *place = &machine->places[ends.from];
    const rs_node *node = rs_machine_node(machine, ends.from);
    bool forced = machine->platform->network.rail_design == RS_RAILS_ONLY;
    if (ends.from_nic && (!forced || ends.from_nic - 1 == to_nic)) return ends.from_nic - 1;
    int own = nic_of(machine, ends.from, ends.from_memory, ends.api);
    if (!forced) return own;
    if (own != to_nic && ends.from_memory != RS_HOST_MEMORY) {
        rs_node_route nvlink;
        int relay = find_relay(node, rs_machine_gpu(machine, ends.from, ends.from_memory), to_nic, &nvlink);
        if (relay >= 0) {
            rs_add_node_route(machine, place->node, &nvlink, 1 + machine->costs[ends.api].link_loss[RS_INTRA_NODE]);
            *from_device = rs_node_device(node, RS_GPU, relay);
        }
    }
    return to_nic;
}

/* One end of a transfer between nodes: the device that the NIC reads or writes, and the NIC. */
typedef struct side {
    int node, device, nic;
} side;

/* If the NIC cannot reach this end's GPU, move the end to host memory. @return the GPU that then has to be copied from
 * or to, or -1. */
static int stage_if_needed(const rs_machine *machine, rs_api api, side *end) {
    const rs_node *node = rs_platform_node(machine->platform, end->node);
    int gpu = end->device;
    if (node->devices[gpu].kind != RS_GPU) return -1;
    if (nic_reads_gpu(machine, api, node, gpu, rs_node_device(node, RS_NIC, end->nic))) {
        machine->transport->direct_ends++;
        return -1;
    }
    machine->transport->staged_ends++;
    end->device = node->devices[gpu].socket;
    return gpu;
}

/* The NIC for the stripe number @p stripe: a neighbour of the first one, and so usually on the same socket. */
static int striped_nic(const rs_node *node, int first, int stripe, int stripes) {
    return (first - first % stripes + (first + stripe) % stripes) % node->count[RS_NIC];
}

static rs_fabric_connection connection_between(const rs_machine *machine, side from, side to) {
    int rails = machine->platform->network.rails;
    return (rs_fabric_connection){.from = from.node * rails + from.nic, .to = to.node * rails + to.nic};
}

/* Move the ends whose cables are dead to other NICs. */
static void avoid_dead_ports(const rs_machine *machine, side *from, side *to) {
    const rs_platform *platform = machine->platform;
    rs_fabric_connection ports = connection_between(machine, *from, *to);
    rs_fabric_fail_over(machine->fabric, &ports, rs_platform_node(platform, from->node)->count[RS_NIC],
                        rs_platform_node(platform, to->node)->count[RS_NIC]);
    from->nic = ports.from % platform->network.rails;
    to->nic = ports.to % platform->network.rails;
}

/* The GPU that is next to the NIC of @p end then does the sending or receiving, if NVLink leads there. */
static void relay_to_nic(const rs_machine *machine, rs_api api, side *end, bool is_receiver) {
    const rs_node *node = rs_platform_node(machine->platform, end->node);
    const rs_device *own = &node->devices[end->device];
    rs_node_route nvlink;
    int relay = own->kind == RS_GPU ? find_relay(node, own->number, end->nic, &nvlink) : -1;
    if (relay < 0 || rs_node_gpu_nic(node, own->number) == end->nic) return;
    if (is_receiver) rs_node_nvlink_route(node, relay, own->number, &nvlink);
    rs_add_node_route(machine, end->node, &nvlink, 1 + machine->costs[api].link_loss[RS_INTRA_NODE]);
    end->device = rs_node_device(node, RS_GPU, relay);
}

static void fail_over(const rs_machine *machine, rs_endpoints ends, side *from, side *to) {
    int from_nic = from->nic, to_nic = to->nic;
    avoid_dead_ports(machine, from, to);
    if (!machine->costs[ends.api].on_gpus) return;
    if (from->nic != from_nic) relay_to_nic(machine, ends.api, from, false);
    if (to->nic != to_nic) relay_to_nic(machine, ends.api, to, true);
}

/* Each pair of ranks has connections of its own, which @p number tells apart. */
static void add_stripe(rs_machine *machine, const rs_endpoints *ends, side from, side to, int stripes, uint64_t bytes,
                       int number) {
    const rs_platform *platform = machine->platform;
    const rs_node *source = rs_platform_node(platform, from.node), *target = rs_platform_node(platform, to.node);
    const rs_costs *costs = &machine->costs[ends->api];
    rs_transport *transport = machine->transport;
    double weight = 1.0 / stripes;
    if (platform->network.detours) avoid_dead_ports(machine, &from, &to);
    rs_fabric_connection connection = connection_between(machine, from, to);
    connection.number =
        ((uint64_t)number * (uint64_t)machine->ranks + (uint64_t)ends->from) * (uint64_t)machine->ranks +
        (uint64_t)ends->to;
    connection.queue_pairs = costs->limits.queue_pairs;
    const rs_fabric_path *path = rs_fabric_route(machine->fabric, connection, bytes / (uint64_t)stripes);

    rs_add_between(machine, from.node, from.device, rs_node_device(source, RS_NIC, from.nic), weight);
    for (const rs_share *share = path->shares; share < path->shares + path->count; share++)
        rs_add_share(transport, share->link, share->weight * weight * (1 + costs->link_loss[RS_INTER_NODE]));
    transport->cap = MIN(transport->cap, path->cap / weight);
    transport->latency += path->latency + source->nic_latency + target->nic_latency;
    rs_add_between(machine, to.node, rs_node_device(target, RS_NIC, to.nic), to.device, weight);
}

/* The seconds that the NIC of @p rank loses on a message, if every rank that shares it addresses this many @p peers in
 * turn. Peers in the same node need no connection. */
static double miss_time(const rs_machine *machine, int rank, rs_api api, int peers) {
    int ranks = machine->node_ranks[machine->places[rank].node], nics = rs_machine_node(machine, rank)->count[RS_NIC];
    if (machine->costs[api].nics) nics = MIN(nics, machine->costs[api].nics);
    return rs_fabric_miss_time(machine->fabric, (double)rs_divide_up(ranks, nics) * MIN(peers, machine->ranks - ranks));
}

int rs_recent_peers(rs_machine *machine, rs_endpoints ends) {
    bool matters = rs_is_between_nodes(machine, ends) && miss_time(machine, ends.from, ends.api, machine->ranks) > 0;
    return matters ? rs_fabric_note_message(machine->fabric, ends.from, ends.to) : 1;
}

/* Only a message that is too short to fill the port can run into the message rate. A miss in a NIC's cache takes the
 * time of more messages. */
static void add_message_rate(const rs_machine *machine, const rs_endpoints *ends, side from, side to, uint64_t bytes) {
    const rs_platform *platform = machine->platform;
    const rs_node *source = rs_platform_node(platform, from.node), *target = rs_platform_node(platform, to.node);
    int out = source->devices[rs_node_device(source, RS_NIC, from.nic)].inside_link,
        in = target->devices[rs_node_device(target, RS_NIC, to.nic)].inside_link + 1;
    double size = (double)MAX(bytes, 1), out_weight = 1, in_weight = 1;
    double out_rate = g_array_index(source->links, rs_link, out).bandwidth,
           in_rate = g_array_index(target->links, rs_link, in).bandwidth;
    if (ends->peers > 1) {
        out_weight += out_rate * miss_time(machine, ends->from, ends->api, ends->peers);
        in_weight += in_rate * miss_time(machine, ends->to, ends->api, ends->peers);
    }
    if (size * MIN(out_rate / out_weight, in_rate / in_weight) >= platform->network.technology.line_rate) return;
    rs_add_share(machine->transport, rs_platform_node_link(platform, from.node, out), out_weight / size);
    rs_add_share(machine->transport, rs_platform_node_link(platform, to.node, in), in_weight / size);
}

void rs_find_between_nodes(rs_machine *machine, rs_endpoints ends, uint64_t bytes, int connection) {
    const rs_node *source = rs_machine_node(machine, ends.from), *target = rs_machine_node(machine, ends.to);
    rs_transport *transport = machine->transport;
    side to = {.node = machine->places[ends.to].node,
               .device = rs_device_of(machine, ends.to, ends.to_memory),
               .nic = ends.to_nic ? ends.to_nic - 1 : nic_of(machine, ends.to, ends.to_memory, ends.api)};
    side from = {.node = machine->places[ends.from].node, .device = rs_device_of(machine, ends.from, ends.from_memory)};
    from.nic = reach_rail(machine, ends, to.nic, &from.device);
    if (machine->platform->network.detours) fail_over(machine, ends, &from, &to);
    int from_gpu = stage_if_needed(machine, ends.api, &from), to_gpu = stage_if_needed(machine, ends.api, &to);
    if (from_gpu >= 0) {
        transport->stages_source = true;
        rs_add_between(machine, from.node, from_gpu, from.device, 1);
        rs_end_stage(transport);
    }

    bool striped = ends.from_memory == RS_HOST_MEMORY && ends.to_memory == RS_HOST_MEMORY &&
                   rs_needs_rendezvous(machine, ends, bytes);
    const rs_costs *costs = &machine->costs[ends.api];
    int stripes = striped ? MIN(source->count[RS_NIC], target->count[RS_NIC]) : 1;
    if (striped) stripes = MIN(stripes, costs->rails);
    if (costs->nics) stripes = MIN(stripes, costs->nics);
    rs_time before = transport->latency, slowest = 0;
    for (int stripe = 0; stripe < stripes; stripe++) {
        transport->latency = before;
        add_stripe(
            machine, &ends,
            (side){.node = from.node, .device = from.device, .nic = striped_nic(source, from.nic, stripe, stripes)},
            (side){.node = to.node, .device = to.device, .nic = striped_nic(target, to.nic, stripe, stripes)}, stripes,
            bytes, connection);
        slowest = rs_time_max(slowest, transport->latency);
    }
    transport->latency = slowest;
    transport->stripes = stripes;
    add_message_rate(machine, &ends, from, to, bytes);
    if (!has_rdma(machine, ends.api)) {
        rs_add_share(transport, rs_machine_core_link(machine, ends.from), 1);
        rs_add_share(transport, rs_machine_core_link(machine, ends.to), 1);
    }

    if (to_gpu >= 0) {
        rs_end_stage(transport);
        rs_add_between(machine, to.node, to.device, to_gpu, 1);
    }
}

static bool is_cable(const rs_machine *machine, int share) {
    return machine->transport->shares[share].link < machine->platform->network.link_count;
}

void rs_transport_spread_cap(rs_machine *machine) {
    rs_transport *transport = machine->transport;
    if (transport->cap == INFINITY || machine->platform->network.background.share == 0) return;
    int first_cable = 0;
    while (!is_cable(machine, first_cable)) first_cable++;
    transport->shares[first_cable].weight *=
        transport->stripes * rs_port_rate(&machine->platform->network) / transport->cap;
}

void rs_transport_halve(rs_machine *machine, bool first_half) {
    rs_transport *transport = machine->transport;
    int edge = first_half ? 0 : transport->count - 1;
    while (transport->between_nodes && !is_cable(machine, edge)) edge += first_half ? 1 : -1;
    transport->count = first_half ? edge + 1 : transport->count - edge;
    if (!first_half)
        memmove(transport->shares, transport->shares + edge, (size_t)transport->count * sizeof *transport->shares);
    transport->latency /= 2;
}
