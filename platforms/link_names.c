/* What people call a link. */
#include "platforms/platform.h"
#include "platforms/topologies/cable_graph.h"
#include "platforms/topologies/topology.h"

static rs_label name_cable(const rs_network *network, uint32_t id, int *node) {
    int port = id < rs_port_links(network) ? (int)(id / 2) : -1;
    bool enters = id % 2;
    if (network->topology == &rs_topology_explicit) {
        int to = rs_arc_at(network->layout, (int)id)->to, from = rs_arc_at(network->layout, (int)(id ^ 1))->to;
        enters = from >= network->ports;
        port = MIN(from, to) >= network->ports ? -1 : enters ? to : from;
    }
    *node = port < 0 ? -1 : port / network->rails;
    return port < 0 ? rs_label_printf("cable %u", id)
                    : rs_label_printf("nic%d %s", port % network->rails, enters ? "in" : "out");
}

static rs_label name_nvlink(const rs_node *node, int link) {
    int gpus = node->count[RS_GPU], i = 0;
    if (node->nvswitches > 0)
        return rs_label_printf("gpu%d nvlink %s", (link - node->nvlink[0]) / 2,
                               (link - node->nvlink[0]) % 2 ? "in" : "out");
    while (node->nvlink[i] != link) i++;
    return rs_label_printf("nvlink gpu%d to gpu%d", i / gpus, i % gpus);
}

static rs_label name_inside(const rs_node *node, int link) {
    const rs_link *links = (const rs_link *)node->links->data;
    if (links[link].kind == RS_LINK_NVLINK) return name_nvlink(node, link);
    if (links[link].kind == RS_LINK_SOCKET) {
        int pair = 0;
        while (links[link - pair - 1].kind == RS_LINK_SOCKET) pair++;
        return rs_label_printf("cpu%d to cpu%d", pair / node->count[RS_SOCKET], pair % node->count[RS_SOCKET]);
    }
    for (const rs_device *device = node->devices;; device++) {
        const char *prefix = rs_device_prefixes[device->kind];
        if (device->kind != RS_SOCKET && (link == device->up_link || link == device->up_link + 1))
            return rs_label_printf("%s%d pcie %s", prefix, device->number, link == device->up_link ? "up" : "down");
        if (device->kind == RS_NIC && (link == device->inside_link || link == device->inside_link + 1))
            return rs_label_printf("%s%d messages %s", prefix, device->number,
                                   link == device->inside_link ? "out" : "in");
        if (device->kind <= RS_GPU && link == device->inside_link)
            return rs_label_printf("%s%d memory", prefix, device->number);
    }
}

rs_label rs_platform_link_name(const rs_platform *platform, uint32_t id, int *node) {
    if (id < platform->network.link_count) return name_cable(&platform->network, id, node);
    uint32_t place = id - (uint32_t)platform->network.link_count;
    *node = (int)(place / platform->node.links->len);
    return name_inside(&platform->node, (int)(place % platform->node.links->len));
}
