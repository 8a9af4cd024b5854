/* The topologies, and what they have in common. In the regular ones, the first links are the ports' own cables. */
#pragma once

#include "platforms/network.h"

/* clang-format off */
#define RS_TOPOLOGIES(X) \
    X(rs_topology_switch) \
    X(rs_topology_fat_tree) \
    X(rs_topology_dragonfly) \
    X(rs_topology_torus) \
    X(rs_topology_explicit) \
    X(rs_topology_routed)
/* clang-format on */

#define RS_DECLARE_TOPOLOGY(name) extern const rs_topology name;
RS_TOPOLOGIES(RS_DECLARE_TOPOLOGY)

static inline int64_t rs_port_links(const rs_network *network) {
    return 2 * (int64_t)network->ports;
}

static inline void rs_add_cable(const rs_network *network, int64_t link, rs_route *route) {
    rs_route_add(route, (uint32_t)link, network->cable_latency);
}

static inline void rs_leave_port(const rs_network *network, int port, rs_route *route) {
    rs_add_cable(network, 2 * (int64_t)port, route);
}

static inline void rs_enter_port(const rs_network *network, int port, rs_route *route) {
    rs_add_cable(network, 2 * (int64_t)port + 1, route);
}

/** For a topology whose cables are all alike. */
static inline rs_link rs_plain_cable(const rs_network *network, uint32_t id) {
    return (rs_link){id < rs_port_links(network) ? RS_LINK_PORT : RS_LINK_FABRIC, false,
                     network->technology.line_rate * network->technology.efficiency};
}

/** Of the cable between @p port and the switch @p name. */
static inline rs_link_ends rs_port_ends(const rs_network *network, int port, rs_label name, bool returns) {
    rs_link_ends ends =
        rs_link_between(rs_label_printf("node%d.nic%d", port / network->rails, port % network->rails), name, returns);
    ends.port = port;
    return ends;
}

/** The bisection of a network that @p cables cross in the middle, unless the ports of half the nodes are fewer. */
static inline double rs_bisection_of(const rs_network *network, double cables) {
    int half_the_nodes = network->nodes / 2;
    return MIN(cables, (double)half_the_nodes * network->rails) * network->technology.line_rate;
}

/** A well-mixed number that is the same for every message of a connection. @p salt tells its choices apart. */
static inline uint32_t rs_trip_hash(const rs_trip *trip, int salt) {
    uint64_t x = ((uint64_t)trip->from << 32 | (uint32_t)trip->to) +
                 (trip->seed * 1021 + (uint64_t)salt + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9; /* the finaliser of SplitMix64 */
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return (uint32_t)((x ^ x >> 31) >> 32);
}
