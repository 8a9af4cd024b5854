#include "models/transport/folding/images.h"

#include "models/transport/folding/state.h"

/* The parts of a vector differ by a byte, so a message may be just across the eager limit from those expected. */
static const rs_exchange *exchange_of(const struct rs_fold *fold, rs_endpoints ends, uint64_t bytes) {
    int key = rs_nic_pair_key(fold->machine, ends, bytes), node = fold->machine->places[ends.to].node;
    const rs_nic_pair *pair = rs_find_nic_pair(fold, key);
    if (!pair || !pair->by_node[node]) pair = rs_find_nic_pair(fold, key ^ 1);
    g_assert(pair);
    return pair->by_node[node];
}

/* The link that stands for @p link, which is a node's own, its port's or its core's. */
static uint32_t image_of(const struct rs_fold *fold, uint32_t link) {
    const rs_machine *machine = fold->machine;
    const rs_platform *platform = machine->platform;
    if (link < platform->network.link_count) return link % (2 * (uint32_t)(platform->network.rails * fold->period));
    if (link >= platform->link_count)
        return rs_machine_core_link(machine, (int)(link - platform->link_count) % machine->simulated_ranks);
    int node = 0, inside = rs_platform_locate_link(platform, link, &node);
    return rs_platform_node_link(platform, node % fold->period, inside);
}

void rs_fold_transport(const struct rs_fold *fold, rs_endpoints ends, uint64_t bytes) {
    const rs_network *network = &fold->machine->platform->network;
    rs_transport *transport = fold->machine->transport;
    int count = 0;
    for (int stage = 0, i = 0; stage < transport->stage_count; stage++) {
        for (; i < transport->stage_end[stage]; i++) {
            rs_share share = transport->shares[i];
            if (!rs_is_between_switches(network, share.link)) {
                transport->shares[count++] = (rs_share){.link = image_of(fold, share.link), .weight = share.weight};
            } else if (fold->cable_images) {
                rs_share image = fold->cable_images[share.link];
                transport->shares[count++] = (rs_share){.link = image.link, .weight = image.weight * share.weight};
            }
        }
        transport->stage_end[stage] = count;
    }
    transport->count = count;
    if (!fold->cable_images) transport->latency += exchange_of(fold, ends, bytes)->added;
}

/* Give @p bytes to each link that @p link stands for. */
static void unfold_link(const struct rs_fold *fold, uint32_t link, double bytes) {
    const rs_platform *platform = fold->machine->platform;
    bool is_port = link < platform->network.link_count;
    int own = 0, inside = is_port ? 0 : rs_platform_locate_link(platform, link, &own);
    for (int shift = 0; shift < fold->nodes; shift += fold->period)
        rs_machine_count_load(fold->machine,
                              is_port ? link + 2 * (uint32_t)(shift * platform->network.rails)
                                      : rs_platform_node_link(platform, own + shift, inside),
                              bytes);
}

void rs_unfold_loads(const struct rs_fold *fold) {
    rs_machine *machine = fold->machine;
    g_autoptr(GArray) used = g_array_copy(machine->used_links);
    g_array_set_size(machine->used_links, 0);
    for (guint i = 0; i < used->len; i++) {
        uint32_t link = g_array_index(used, uint32_t, i);
        double bytes = machine->carried[link];
        machine->carried[link] = 0;
        if (link < machine->platform->link_count && !rs_is_between_switches(&machine->platform->network, link))
            unfold_link(fold, link, bytes);
    }
    for (guint i = 0; i < fold->exchanges->len; i++) {
        const rs_exchange *exchange = fold->exchanges->pdata[i];
        const rs_share *cables = (const rs_share *)exchange->cables->data;
        for (guint k = 0; k < exchange->cables->len; k++)
            rs_machine_count_load(machine, cables[k].link, cables[k].weight * exchange->bytes);
    }
}
