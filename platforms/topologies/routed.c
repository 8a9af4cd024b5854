/* A network given route by route, as SimGrid's platforms are. A route is the sender's way out, an entry of a table, and
 * the receiver's way in. Nodes whose routes differ only in those ends share a row or a column of the table. */
#include "platforms/topologies/topology.h"

#include <math.h>

#define PLACE "network.routed"

typedef struct named_link {
    const char *name; /* the document's */
    double line_rate;
    int64_t latency;
    bool is_shared, returns;
    int users, node; /* how many nodes have it in their own ways, and the last of them */
} named_link;

/* Some of the layout's steps. */
typedef struct stretch {
    guint first, count;
} stretch;

typedef struct terminal {
    stretch out, in;
    int row, column;
} terminal;

typedef struct routed {
    GArray *links, *steps, *nodes, *table; /* of named_link, uint32_t, terminal and stretch */
    int rows, columns;
} routed;

static named_link *link_at(const routed *net, uint32_t id) {
    return &g_array_index(net->links, named_link, id);
}

static uint32_t step_of(const routed *net, stretch part, guint index) {
    return g_array_index(net->steps, uint32_t, part.first + index);
}

static void read_links(routed *net, const rs_network *network, const cJSON *links) {
    for (const cJSON *entry = links->child; entry; entry = entry->next) {
        named_link link = {
            .name = rs_json_member(entry, "name")->valuestring,
            .line_rate = rs_quantity_or(rs_json_member(entry, "bandwidth"), RS_RATE, network->technology.line_rate),
            .latency =
                (int64_t)rs_quantity_or(rs_json_member(entry, "latency"), RS_DURATION, (double)network->cable_latency),
            .is_shared = !cJSON_IsFalse(rs_json_member(entry, "shared"))};
        g_array_append_val(net->links, link);
    }
}

static bool read_stretch(routed *net, const char *text, stretch *part) {
    *part = (stretch){net->steps->len, 0};
    for (char *end = NULL; *(text += strspn(text, " ")); text = end, part->count++) {
        guint64 id = g_ascii_strtoull(text, &end, 10);
        if (end == text || id >= net->links->len) return false;
        g_array_append_vals(net->steps, &(uint32_t){(uint32_t)id}, 1);
    }
    return true;
}

static gboolean refuse_stretch(const routed *net, const rs_document *document, rs_label place, GError **error) {
    return rs_document_refuse(document, place.text, error,
                              "is not a list of links; give their numbers, below %u, with spaces between them",
                              net->links->len);
}

static gboolean read_table(routed *net, const rs_document *document, GError **error) {
    const cJSON *rows = rs_document_value(document, PLACE ".routes");
    net->columns = cJSON_GetArraySize(rows->child);
    for (const cJSON *row = rows->child; row; row = row->next, net->rows++) {
        rs_label place = rs_label_printf(PLACE ".routes[%d]", net->rows);
        if (cJSON_GetArraySize(row) != net->columns)
            return rs_document_refuse(document, place.text, error, "has %d entries; give %d, as the first row does",
                                      cJSON_GetArraySize(row), net->columns);
        stretch part;
        for (const cJSON *entry = row->child; entry; entry = entry->next) {
            int column = (int)net->table->len % net->columns;
            if (!read_stretch(net, entry->valuestring, &part))
                return refuse_stretch(net, document, rs_label_printf("%s[%d]", place.text, column), error);
            g_array_append_val(net->table, part);
        }
    }
    return TRUE;
}

static void claim_links(const routed *net, stretch part, int node, bool returns) {
    for (guint i = 0; i < part.count; i++) {
        named_link *link = link_at(net, step_of(net, part, i));
        link->users += link->users == 0 || link->node != node;
        link->node = node;
        link->returns = returns;
    }
}

static gboolean read_nodes(routed *net, const rs_document *document, GError **error) {
    for (const cJSON *entry = rs_document_value(document, PLACE ".nodes")->child; entry; entry = entry->next) {
        int node = (int)net->nodes->len;
        rs_label place = rs_label_printf(PLACE ".nodes[%d]", node);
        terminal end = {.row = rs_json_member(entry, "row")->valueint,
                        .column = rs_json_member(entry, "column")->valueint};
        if (!read_stretch(net, rs_json_member(entry, "out")->valuestring, &end.out))
            return refuse_stretch(net, document, rs_label_printf("%s.out", place.text), error);
        if (!read_stretch(net, rs_json_member(entry, "in")->valuestring, &end.in))
            return refuse_stretch(net, document, rs_label_printf("%s.in", place.text), error);
        if (end.row >= net->rows || end.column >= net->columns)
            return rs_document_refuse(document, place.text, error,
                                      "row %d, column %d is outside the %d by %d routes; count both from 0", end.row,
                                      end.column, net->rows, net->columns);
        claim_links(net, end.in, node, true);
        claim_links(net, end.out, node, false);
        g_array_append_val(net->nodes, end);
    }
    return TRUE;
}

static stretch middle_between(const routed *net, const terminal *from, const terminal *to) {
    return g_array_index(net->table, stretch, from->row * net->columns + to->column);
}

static gboolean check_connected(const rs_network *network, const rs_document *document, GError **error) {
    const routed *net = network->layout;
    const terminal *nodes = (const terminal *)net->nodes->data;
    if ((guint)network->nodes > net->nodes->len)
        return rs_document_refuse(document, PLACE ".nodes", error, "has routes for %u nodes, not %d; use fewer nodes",
                                  net->nodes->len, network->nodes);
    for (int from = 0; from < network->nodes; from++)
        for (int to = 0; to < network->nodes && nodes[from].out.count == 0; to++)
            if (from != to && nodes[to].in.count + middle_between(net, &nodes[from], &nodes[to]).count == 0)
                return rs_document_refuse(document, PLACE ".routes", error,
                                          "node%d is not connected to node%d; give that route a link", from, to);
    return TRUE;
}

static gboolean build(rs_network *network, const rs_document *document, GError **error) {
    routed *net = network->layout = g_new(routed, 1);
    *net = (routed){.links = g_array_new(FALSE, FALSE, sizeof(named_link)),
                    .steps = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                    .nodes = g_array_new(FALSE, FALSE, sizeof(terminal)),
                    .table = g_array_new(FALSE, FALSE, sizeof(stretch))};
    read_links(net, network, rs_document_value(document, PLACE ".links"));
    network->link_count = net->links->len;
    return read_table(net, document, error) && read_nodes(net, document, error) &&
           check_connected(network, document, error);
}

static void free_routed(void *layout) {
    routed *net = layout;
    GArray *arrays[] = {net->links, net->steps, net->nodes, net->table};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_array_unref(arrays[i]);
    g_free(net);
}

static rs_link describe_link(const rs_network *network, uint32_t id) {
    const named_link *link = link_at(network->layout, id);
    return (rs_link){link->users == 1 ? RS_LINK_PORT : RS_LINK_FABRIC, !link->is_shared,
                     link->line_rate * network->technology.efficiency};
}

static int64_t latency_of(const rs_network *network, uint32_t id) {
    return link_at(network->layout, id)->latency;
}

/* A node's NICs all use its one set of links. */
static void find_route(const rs_network *network, const rs_trip *trip, rs_route *route) {
    const routed *net = network->layout;
    const terminal *from = &g_array_index(net->nodes, terminal, trip->from / network->rails),
                   *to = &g_array_index(net->nodes, terminal, trip->to / network->rails);
    const stretch parts[] = {from->out, middle_between(net, from, to), to->in};
    for (const stretch *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        for (guint i = 0; i < part->count; i++) {
            uint32_t id = step_of(net, *part, i);
            rs_route_add(route, id, latency_of(network, id));
            if (!link_at(net, id)->is_shared) route->cap = fmin(route->cap, describe_link(network, id).bandwidth);
        }
    }
}

/* The bisection is what gets through if each node of the first half sends to one of the second, at an even share of
 * each link. */
static rs_network_counts count(const rs_network *network) {
    const routed *net = network->layout;
    g_autofree int *flows = g_new0(int, net->links->len);
    rs_route route = {0};
    int half = network->nodes / 2;
    double bisection = 0;
    for (int turn = 0; turn < 2 * half; turn++) {
        rs_route_reset(&route);
        find_route(network,
                   &(rs_trip){.from = turn % half * network->rails, .to = (turn % half + half) * network->rails},
                   &route);
        double rate = INFINITY;
        for (const uint32_t *id = route.links; id < route.links + route.count; id++) {
            flows[*id] += turn < half;
            rate = fmin(rate, link_at(net, *id)->line_rate / (link_at(net, *id)->is_shared ? flows[*id] : 1));
        }
        if (turn >= half) bisection += rate;
    }
    g_free(route.links);
    return (rs_network_counts){0, net->links->len, bisection, rs_label_printf("given routes")};
}

/* Nothing says what a link joins. */
static rs_link_ends find_ends(const rs_network *network, uint32_t id) {
    const named_link *link = link_at(network->layout, id);
    if (link->users != 1)
        return rs_link_between(rs_label_printf("%s", link->name), rs_label_printf(RS_WHOLE_NETWORK), false);
    return rs_port_ends(network, link->node * network->rails, rs_label_printf(RS_WHOLE_NETWORK), link->returns);
}

const rs_topology rs_topology_routed = {"routed",   build, free_routed, describe_link,
                                        find_route, count, find_ends,   latency_of};
