#include "models/transport/intra_node.h"

#include "models/transport/legs.h"
#include "models/transport/shared_memory.h"

static double nvlink_weight_of(const rs_machine *machine, rs_endpoints ends) {
    return 1 + machine->costs[ends.api].link_loss[RS_INTRA_NODE];
}

/* A socket splits the packets of traffic between GPUs, and a kernel's loads from host memory wait for round trips that
 * share the link with its stores. So such traffic gets only a share of the PCIe links on its route. */
static void add_route_at(const rs_machine *machine, int node_number, int from, int to, double efficiency) {
    const rs_node *node = rs_platform_node(machine->platform, node_number);
    const rs_node_route *route = rs_node_route_between(node, from, to);
    rs_transport *transport = machine->transport;
    int first = transport->count;
    rs_add_node_route(machine, node_number, route, 1);
    for (int i = 0; route->crosses_cpu && i < route->count; i++)
        if (g_array_index(node->links, rs_link, route->links[i]).kind == RS_LINK_PCIE)
            transport->shares[first + i].weight /= efficiency;
}

static void add_between_gpus(const rs_machine *machine, rs_endpoints ends, int from, int to) {
    int node_number = machine->places[ends.from].node;
    const rs_node *node = rs_platform_node(machine->platform, node_number);
    const rs_device *source = &node->devices[from];
    rs_transport *transport = machine->transport;
    const rs_path_limits *limits = &machine->costs[ends.api].limits;
    rs_p2p_level peer_access = rs_machine_peer_access(machine, ends.api, node);
    rs_node_route nvlink;
    transport->direct_ends = 2;
    if (from == to) {
        rs_add_share(transport, rs_platform_node_link(machine->platform, node_number, source->inside_link), 2);
    } else if (!limits->avoids_nvlink &&
               rs_node_nvlink_route(node, source->number, node->devices[to].number, &nvlink)) {
        rs_add_node_route(machine, node_number, &nvlink, nvlink_weight_of(machine, ends));
    } else if (rs_node_reaches(node, peer_access, from, to)) {
        add_route_at(machine, node_number, from, to, node->root_efficiency);
    } else {
        bool by_kernels = machine->costs[ends.api].on_gpus && ends.api != RS_API_CUDA;
        double efficiency = by_kernels ? node->kernel_efficiency : node->root_efficiency;
        transport->direct_ends = 0;
        transport->staged_ends = 2;
        transport->stages_source = true;
        add_route_at(machine, node_number, from, source->socket, efficiency);
        rs_end_stage(transport);
        add_route_at(machine, node_number, source->socket, to, efficiency);
    }
}

void rs_find_inside_node(const rs_machine *machine, rs_endpoints ends, uint64_t bytes) {
    int node = machine->places[ends.from].node;
    int from = rs_device_of(machine, ends.from, ends.from_memory), to = rs_device_of(machine, ends.to, ends.to_memory);
    if (ends.from_memory == RS_HOST_MEMORY && ends.to_memory == RS_HOST_MEMORY) {
        rs_find_shared_memory(machine, ends, bytes);
    } else if (ends.from_memory != RS_HOST_MEMORY && ends.to_memory != RS_HOST_MEMORY) {
        add_between_gpus(machine, ends, from, to);
    } else {
        rs_add_between(machine, node, from, to, 1);
        machine->transport->direct_ends = 1;
    }
}

/* The switches of a domain are one crossbar, one hop from every GPU, so it makes no difference that the ends are in
 * different nodes. */
void rs_find_inside_domain(const rs_machine *machine, rs_endpoints ends) {
    const rs_platform *platform = machine->platform;
    const rs_node *node = rs_machine_node(machine, ends.from);
    rs_transport *transport = machine->transport;
    int up = node->nvlink[rs_machine_gpu(machine, ends.from, ends.from_memory)],
        down = node->nvlink[rs_machine_gpu(machine, ends.to, ends.to_memory)] + 1;
    double weight = nvlink_weight_of(machine, ends);
    rs_add_share(transport, rs_platform_node_link(platform, machine->places[ends.from].node, up), weight);
    rs_add_share(transport, rs_platform_node_link(platform, machine->places[ends.to].node, down), weight);
    transport->latency += node->nvlink_latency;
    transport->direct_ends = 2;
}
