/* One non-blocking switch, with as many ports as it needs. */
#include "platforms/topologies/topology.h"

static gboolean build(rs_network *network, const rs_document *document G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    network->link_count = rs_port_links(network);
    return TRUE;
}

static void find_route(const rs_network *network, const rs_trip *trip, rs_route *route) {
    rs_leave_port(network, trip->from, route);
    rs_enter_port(network, trip->to, route);
}

static rs_network_counts count(const rs_network *network) {
    return (rs_network_counts){1, network->ports, rs_bisection_of(network, network->ports),
                               rs_label_printf("one switch")};
}

static rs_link_ends find_ends(const rs_network *network, uint32_t id) {
    return rs_port_ends(network, (int)(id / 2), rs_label_printf("switch"), id % 2);
}

const rs_topology rs_topology_switch = {"switch", build, g_free, rs_plain_cable, find_route, count, find_ends, NULL};
