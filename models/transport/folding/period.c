#include "models/transport/folding/period.h"

/* Note in @p next, by link and counted from 1, which cable the shift turns each of a route's into. */
static bool match_routes(const struct rs_fold *fold, const GArray *route, const rs_transport *shifted, uint32_t *next) {
    const rs_machine *machine = fold->machine;
    const rs_network *network = &machine->platform->network;
    if ((int)route->len != shifted->count) return false;
    for (int i = 0; i < shifted->count; i++) {
        rs_share from = g_array_index(route, rs_share, i), to = shifted->shares[i];
        bool is_cable = rs_is_between_switches(network, from.link);
        if (from.weight != to.weight || is_cable != rs_is_between_switches(network, to.link)) return false;
        if (!is_cable || next[from.link] == to.link + 1) continue;
        if (next[from.link] || rs_machine_bandwidth(machine, from.link) != rs_machine_bandwidth(machine, to.link))
            return false;
        next[from.link] = to.link + 1;
    }
    return true;
}

static bool match_exchange(const struct rs_fold *fold, const rs_nic_pair *pair, int target, int period,
                           uint32_t *next) {
    g_autoptr(GArray) route = g_array_new(FALSE, FALSE, sizeof(rs_share));
    for (int node = 0; node < fold->nodes; node++) {
        const rs_transport *transport = rs_exchange_route(fold, pair, target, node);
        rs_time latency = transport->latency;
        g_array_append_vals(g_array_set_size(route, 0), transport->shares, (guint)transport->count);
        transport = rs_exchange_route(fold, pair, target, (node + period) % fold->nodes);
        if (transport->latency != latency || !match_routes(fold, route, transport, next)) return false;
    }
    return true;
}

/* The first cable of each cycle stands for it. A cable that the shift brings back to itself early carries several
 * images of each message. */
static rs_share *images_of_cycles(const uint32_t *next, uint32_t links, int shifts) {
    rs_share *images = g_new0(rs_share, links);
    for (uint32_t first = 0; first < links; first++) {
        if (!next[first] || images[first].weight > 0) continue;
        int length = 1;
        for (uint32_t link = next[first] - 1; link != first; link = next[link] - 1) length++;
        for (uint32_t link = first; images[link].weight == 0; link = next[link] - 1)
            images[link] = (rs_share){.link = first, .weight = (double)shifts / length};
    }
    return images;
}

rs_share *rs_find_cable_images(const struct rs_fold *fold, int period) {
    uint32_t links = (uint32_t)fold->machine->platform->network.link_count;
    g_autofree uint32_t *next = g_new0(uint32_t, links);
    for (guint i = 0; i < fold->pairs->len; i++) {
        const rs_nic_pair *pair = &g_array_index(fold->pairs, rs_nic_pair, i);
        for (int target = 0; target < fold->nodes; target++)
            if (pair->by_node[target] && !match_exchange(fold, pair, target, period, next)) return NULL;
    }
    return images_of_cycles(next, links, fold->nodes / period);
}
