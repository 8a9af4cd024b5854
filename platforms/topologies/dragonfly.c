/* A dragonfly: groups of fully connected switches, and the same number of global cables between every two groups.
 * Static and hashed routes are minimal. An adaptive route may detour through a third group, by the rule of UGAL: the
 * smaller product of length and load wins. */
#include "platforms/topologies/topology.h"

typedef struct dragonfly {
    int ports, switches; /* ports of a switch that go to NICs; switches of a group */
    int groups, width;   /* width is the cables between two groups */
    int64_t first_local, first_global;
} dragonfly;

static int given_or(const rs_document *document, const char *path, int fallback) {
    int given = rs_document_int(document, path);
    return given ? given : fallback;
}

static gboolean build(rs_network *network, const rs_document *document, GError **error) {
    dragonfly *fly = network->layout = g_new0(dragonfly, 1);
    /* The default is the smallest balanced dragonfly that is large enough: p ports, 2p switches, p global cables. */
    int64_t balanced = 1;
    while (2 * balanced * balanced * (2 * balanced * balanced + 1) < network->ports) balanced++;
    fly->ports = given_or(document, "network.ports_per_switch", (int)balanced);
    fly->switches = given_or(document, "network.switches_per_group", 2 * (int)balanced);
    int global = given_or(document, "network.global_links", (int)balanced);
    fly->groups = rs_divide_up(network->ports, (int64_t)fly->ports * fly->switches);
    fly->width = fly->groups > 1 ? fly->switches * global / (fly->groups - 1) : 0;

    if (fly->ports + fly->switches - 1 + global > network->radix)
        return rs_document_refuse(document, "network.radix", error,
                                  "%d is too few for %d NICs, %d local and %d global cables a switch; raise it",
                                  network->radix, fly->ports, fly->switches - 1, global);
    if (fly->groups > 1 && fly->width == 0)
        return rs_document_refuse(document, "network.global_links", error,
                                  "%d cannot connect the %d groups that %d nodes need; raise it to %d", global,
                                  fly->groups, network->nodes, rs_divide_up(fly->groups - 1, fly->switches));
    fly->first_local = rs_port_links(network);
    fly->first_global = fly->first_local + (int64_t)fly->groups * fly->switches * fly->switches;
    network->link_count = fly->first_global + (int64_t)fly->groups * (fly->groups - 1) * fly->width;
    return TRUE;
}

/* Switches are numbered through all groups. */
static void cross_group(const rs_network *network, int from, int to, rs_route *route) {
    const dragonfly *fly = network->layout;
    if (from != to) rs_add_cable(network, fly->first_local + (int64_t)from * fly->switches + to % fly->switches, route);
}

/* A group's global cables are dealt out to its switches in the order of this number. */
static int global_slot(const dragonfly *fly, int group, int other_group, uint32_t choice) {
    int ahead = (other_group - group - 1 + fly->groups) % fly->groups;
    return ahead * fly->width + (int)(choice % (uint32_t)fly->width);
}

/* @return the switch that the route reaches in @p to_group. */
static int reach_group(const rs_network *network, int from, int to_group, uint32_t choice, rs_route *route) {
    const dragonfly *fly = network->layout;
    int group = from / fly->switches;
    if (group == to_group) return from;
    int slot = global_slot(fly, group, to_group, choice);
    cross_group(network, from, group * fly->switches + slot % fly->switches, route);
    rs_add_cable(network, fly->first_global + (int64_t)group * (fly->groups - 1) * fly->width + slot, route);
    return to_group * fly->switches + global_slot(fly, to_group, group, choice) % fly->switches;
}

static void add_way(const rs_network *network, const rs_trip *trip, int by_group, uint32_t choice, rs_route *route) {
    const dragonfly *fly = network->layout;
    int target = trip->to / fly->ports;
    int at = reach_group(network, trip->from / fly->ports, by_group, choice, route);
    cross_group(network, reach_group(network, at, target / fly->switches, choice, route), target, route);
}

static int64_t cost_of_way(const rs_network *network, const rs_trip *trip, int by_group, uint32_t choice,
                           rs_route *route) {
    rs_route before = *route;
    add_way(network, trip, by_group, choice, route);
    unsigned load = 0;
    for (int i = before.count; i < route->count; i++) load = MAX(load, trip->flows_on(trip->self, route->links[i]));
    int64_t cost = (int64_t)(route->count - before.count) * load;
    route->count = before.count;
    route->latency = before.latency;
    return cost;
}

static void find_route(const rs_network *network, const rs_trip *trip, rs_route *route) {
    enum { ALTERNATIVES = 6 };
    const dragonfly *fly = network->layout;
    int ports_per_group = fly->ports * fly->switches, to_group = trip->to / ports_per_group, by_group = to_group;
    uint32_t choice = network->routing == RS_ROUTING_HASHED ? rs_trip_hash(trip, 0) : (uint32_t)trip->to;
    if (network->routing == RS_ROUTING_ADAPTIVE && trip->from / ports_per_group != to_group) {
        int64_t least = cost_of_way(network, trip, by_group, choice, route);
        /* Every third alternative is minimal too, over another of the parallel cables. */
        for (int i = 0; i < ALTERNATIVES && least > 0; i++) {
            uint32_t other_choice = rs_trip_hash(trip, i);
            int other_group = i % 3 ? (int)(rs_trip_hash(trip, ALTERNATIVES + i) % (uint32_t)fly->groups) : to_group;
            int64_t cost = cost_of_way(network, trip, other_group, other_choice, route);
            if (cost >= least) continue;
            least = cost;
            by_group = other_group;
            choice = other_choice;
        }
    }
    rs_leave_port(network, trip->from, route);
    add_way(network, trip, by_group, choice, route);
    rs_enter_port(network, trip->to, route);
}

static int64_t pairs_of(int64_t things) {
    return things * (things - 1) / 2;
}

static int64_t pairs_across_the_middle(int64_t things) {
    return things / 2 * (things - things / 2);
}

static rs_network_counts count(const rs_network *network) {
    const dragonfly *fly = network->layout;
    int64_t across = fly->groups > 1 ? pairs_across_the_middle(fly->groups) * fly->width
                                     : pairs_across_the_middle(rs_divide_up(network->ports, fly->ports));
    return (rs_network_counts){
        (int64_t)fly->groups * fly->switches,
        network->ports + fly->groups * pairs_of(fly->switches) + pairs_of(fly->groups) * fly->width,
        rs_bisection_of(network, across > 0 ? (double)across : network->ports),
        rs_label_printf("dragonfly, %s of %d switches", rs_format_count(fly->groups, "group").text, fly->switches)};
}

static rs_label switch_name(const dragonfly *fly, int number) {
    return rs_label_printf("group%d.switch%d", number / fly->switches, number % fly->switches);
}

static rs_link_ends find_ends(const rs_network *network, uint32_t id) {
    const dragonfly *fly = network->layout;
    if (id < fly->first_local)
        return rs_port_ends(network, (int)(id / 2), switch_name(fly, (int)(id / 2) / fly->ports), id % 2);
    if (id < fly->first_global) {
        int from = (int)((id - fly->first_local) / fly->switches),
            seat = (int)((id - fly->first_local) % fly->switches);
        return rs_link_between(switch_name(fly, from), switch_name(fly, from - from % fly->switches + seat), false);
    }
    int slots = (fly->groups - 1) * fly->width, group = (int)((id - fly->first_global) / slots);
    int slot = (int)((id - fly->first_global) % slots), other = (group + 1 + slot / fly->width) % fly->groups;
    int far_slot = global_slot(fly, other, group, (uint32_t)(slot % fly->width));
    rs_link_ends ends = rs_link_between(switch_name(fly, group * fly->switches + slot % fly->switches),
                                        switch_name(fly, other * fly->switches + far_slot % fly->switches), false);
    if (fly->width > fly->switches) ends.number = slot % fly->width;
    return ends;
}

const rs_topology rs_topology_dragonfly = {"dragonfly", build, g_free,    rs_plain_cable,
                                           find_route,  count, find_ends, NULL};
