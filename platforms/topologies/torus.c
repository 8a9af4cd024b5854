/* A torus of switches. Routes are minimal: static ones finish each dimension in turn, hashed ones do so starting from
 * a dimension of their own, and adaptive ones take the least loaded useful cable at every switch. */
#include "platforms/topologies/topology.h"

enum { MOST_DIMENSIONS = 8, DEFAULT_DIMENSIONS = 3 };

typedef struct torus {
    int dimensions, size[MOST_DIMENSIONS], stride[MOST_DIMENSIONS];
    int ports, switches; /* ports of a switch that go to NICs */
} torus;

/* As near to a cube as holds the switches. */
static void choose_sizes(torus *shape, int needed) {
    shape->dimensions = DEFAULT_DIMENSIONS;
    shape->size[0] = shape->size[1] = shape->size[2] = 1;
    for (int d = 0; shape->size[0] * shape->size[1] * shape->size[2] < needed; d++)
        shape->size[d % DEFAULT_DIMENSIONS]++;
}

static gboolean build(rs_network *network, const rs_document *document, GError **error) {
    torus *shape = network->layout = g_new0(torus, 1);
    int given = rs_document_int(document, "network.ports_per_switch");
    shape->ports = given ? given : network->rails;
    int needed = rs_divide_up(network->ports, shape->ports);
    const cJSON *sizes = rs_document_value(document, "network.dimensions");
    if (cJSON_GetArraySize(sizes) > MOST_DIMENSIONS)
        return rs_document_refuse(document, "network.dimensions", error, "has %d entries; give at most %d",
                                  cJSON_GetArraySize(sizes), MOST_DIMENSIONS);
    for (const cJSON *size = sizes->child; size; size = size->next) shape->size[shape->dimensions++] = size->valueint;
    if (shape->dimensions == 0) choose_sizes(shape, needed);

    shape->switches = 1;
    for (int d = 0; d < shape->dimensions; d++) {
        shape->stride[d] = shape->switches;
        if (__builtin_mul_overflow(shape->switches, shape->size[d], &shape->switches))
            return rs_document_refuse(document, "network.dimensions", error, "make over 2^31 switches; shrink them");
    }
    if (shape->switches < needed)
        return rs_document_refuse(document, "network.dimensions", error,
                                  "make %d switches, but %d nodes need %d; enlarge them, or use [] to fit the nodes",
                                  shape->switches, network->nodes, needed);
    network->link_count = rs_port_links(network) + 2 * (int64_t)shape->switches * shape->dimensions;
    return TRUE;
}

typedef struct step {
    int64_t link; /* -1 if the dimension is already right */
    int next;
} step;

static step step_towards(const rs_network *network, int at, int target, int dimension) {
    const torus *shape = network->layout;
    int size = shape->size[dimension], stride = shape->stride[dimension];
    int here = at / stride % size, ahead = (target / stride % size - here + size) % size;
    if (ahead == 0) return (step){-1, at};
    /* Half way round, odd and even switches go opposite ways, so that both directions are used. */
    bool backwards = 2 * ahead == size ? here % 2 : 2 * ahead > size;
    int there = (here + (backwards ? size - 1 : 1)) % size;
    return (step){rs_port_links(network) + 2 * ((int64_t)at * shape->dimensions + dimension) + backwards,
                  at + (there - here) * stride};
}

static void find_route(const rs_network *network, const rs_trip *trip, rs_route *route) {
    const torus *shape = network->layout;
    int first = network->routing == RS_ROUTING_HASHED ? (int)(rs_trip_hash(trip, 0) % (uint32_t)shape->dimensions) : 0;
    rs_leave_port(network, trip->from, route);
    for (int at = trip->from / shape->ports, target = trip->to / shape->ports; at != target;) {
        step best = {-1, at};
        unsigned least = G_MAXUINT;
        for (int d = 0; d < shape->dimensions && least > 0; d++) {
            step way = step_towards(network, at, target, (first + d) % shape->dimensions);
            if (way.link < 0) continue;
            unsigned load =
                network->routing == RS_ROUTING_ADAPTIVE ? trip->flows_on(trip->self, (uint32_t)way.link) : 0;
            if (load < least) best = way;
            least = MIN(least, load);
        }
        rs_add_cable(network, best.link, route);
        at = best.next;
    }
    rs_enter_port(network, trip->to, route);
}

static rs_network_counts count(const rs_network *network) {
    const torus *shape = network->layout;
    g_autoptr(GString) sizes = g_string_new(NULL);
    int64_t cables = network->ports;
    int longest = 1;
    for (int d = 0; d < shape->dimensions; d++) {
        g_string_append_printf(sizes, "%s%d", d ? "x" : "", shape->size[d]);
        if (shape->size[d] > 1) cables += shape->switches;
        longest = MAX(longest, shape->size[d]);
    }
    double across = longest > 1 ? 2.0 * shape->switches / longest : network->ports;
    return (rs_network_counts){shape->switches, cables, rs_bisection_of(network, across),
                               rs_label_printf("%s torus", sizes->str)};
}

static rs_label switch_name(const torus *shape, int number) {
    rs_label name = rs_label_printf("switch%d", number % shape->size[0]);
    for (int d = 1; d < shape->dimensions; d++)
        name = rs_label_printf("%s.%d", name.text, number / shape->stride[d] % shape->size[d]);
    return name;
}

static rs_link_ends find_ends(const rs_network *network, uint32_t id) {
    const torus *shape = network->layout;
    if (id < rs_port_links(network))
        return rs_port_ends(network, (int)(id / 2), switch_name(shape, (int)(id / 2) / shape->ports), id % 2);
    int cable = (int)((id - rs_port_links(network)) / 2), at = cable / shape->dimensions, d = cable % shape->dimensions;
    int size = shape->size[d], here = at / shape->stride[d] % size, there = (here + (id % 2 ? size - 1 : 1)) % size;
    return rs_link_between(switch_name(shape, at), switch_name(shape, at + (there - here) * shape->stride[d]), false);
}

const rs_topology rs_topology_torus = {"torus", build, g_free, rs_plain_cable, find_route, count, find_ends, NULL};
