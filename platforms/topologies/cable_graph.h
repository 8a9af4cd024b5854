/* The graph behind an explicit network. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Links 2i and 2i + 1 are the two directions of a cable. */
typedef struct rs_arc {
    int to;
    int next; /* the next arc out of the same vertex, or -1 */
    double line_rate;
    int64_t latency;
} rs_arc;

/* The vertices are the ports, and then the switches. */
typedef struct rs_cable_graph {
    int ports;
    GArray *arcs, *first_arc;
    GPtrArray *switch_names; /* which belong to the document */
    uint16_t **distances;    /* to each port, from every vertex; found when first needed */
} rs_cable_graph;

static inline const rs_arc *rs_arc_at(const rs_cable_graph *net, int id) {
    return &g_array_index(net->arcs, rs_arc, id);
}

static inline int rs_first_arc(const rs_cable_graph *net, int vertex) {
    return g_array_index(net->first_arc, int, vertex);
}

/** The maximum flow, at line rate, from the ports below @p middle to the others. */
double rs_cable_graph_flow(const rs_cable_graph *net, int middle);
