/* The method of Dinic: each phase fills all the shortest paths that have room. */
#include "platforms/topologies/cable_graph.h"

#include <stdbool.h>
#include <string.h>

/* From the ports below `middle` to the other ports. */
typedef struct flow {
    const rs_cable_graph *net;
    int middle;
    double *spare;             /* of each arc */
    int *level, *arc, *search; /* of each vertex: its distance plus one, and its next arc to try */
} flow;

static bool is_end(const flow *self, int vertex) {
    return vertex >= self->middle && vertex < self->net->ports;
}

/* @return whether any path has room. */
static bool find_levels(const flow *self) {
    const rs_cable_graph *net = self->net;
    bool has_path = false;
    int tail = 0;
    memset(self->level, 0, net->first_arc->len * sizeof *self->level);
    for (; tail < self->middle; tail++) self->level[self->search[tail] = tail] = 1;
    for (int head = 0; head < tail; head++) {
        int at = self->search[head];
        has_path |= is_end(self, at);
        for (int id = self->arc[at] = rs_first_arc(net, at); id >= 0 && !is_end(self, at);
             id = rs_arc_at(net, id)->next) {
            int to = rs_arc_at(net, id)->to;
            if (self->level[to] || self->spare[id] < 1) continue;
            self->level[to] = self->level[at] + 1;
            self->search[tail++] = to;
        }
    }
    return has_path;
}

/* Fill one path from @p start that goes up a level at each arc. @return how much it took, or 0 if there is none. */
static double fill_path(const flow *self, int start) {
    int *path = self->search, length = 0;
    for (int at = start; !is_end(self, at);) {
        int id = self->arc[at];
        if (id < 0 && length == 0) return 0;
        if (id < 0) {
            self->level[at] = 0;
            at = rs_arc_at(self->net, path[--length] ^ 1)->to;
        } else if (self->spare[id] >= 1 && self->level[rs_arc_at(self->net, id)->to] == self->level[at] + 1) {
            at = rs_arc_at(self->net, path[length++] = id)->to;
        } else {
            self->arc[at] = rs_arc_at(self->net, id)->next;
        }
    }
    double amount = G_MAXDOUBLE;
    for (int i = 0; i < length; i++) amount = MIN(amount, self->spare[path[i]]);
    for (int i = 0; i < length; i++) {
        self->spare[path[i]] -= amount;
        self->spare[path[i] ^ 1] += amount;
    }
    return amount;
}

double rs_cable_graph_flow(const rs_cable_graph *net, int middle) {
    g_autofree double *spare = g_new0(double, net->arcs->len + 1);
    g_autofree int *level = g_new(int, net->first_arc->len), *arc = g_new0(int, net->first_arc->len),
                   *search = g_new0(int, net->first_arc->len);
    for (guint id = 0; id < net->arcs->len; id++) spare[id] = rs_arc_at(net, (int)id)->line_rate;
    flow self = {net, middle, spare, level, arc, search};
    double total = 0;
    while (find_levels(&self))
        for (int start = 0; start < middle; start++)
            for (double more; (more = fill_path(&self, start)) > 0;) total += more;
    return total;
}
