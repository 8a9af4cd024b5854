#include "models/transport/folding/contention.h"

/* Add to @p demands the most bytes a second that each cable can get by way of @p port, from all the nodes together. */
static void add_demands(const struct rs_fold *fold, uint32_t port, double *demands) {
    const rs_network *network = &fold->machine->platform->network;
    g_autofree double *most = g_new0(double, network->link_count);
    for (guint i = 0; i < fold->pairs->len; i++) {
        const rs_nic_pair *pair = &g_array_index(fold->pairs, rs_nic_pair, i);
        if (!(pair->rails[port % 2] >> port / 2 & 1)) continue;
        double on_ports = 1 + fold->machine->costs[pair->ends.api].link_loss[RS_INTER_NODE];
        for (int node = 0; node < fold->nodes; node++) {
            const rs_exchange *exchange = pair->by_node[node];
            for (guint k = 0; exchange && exchange->bytes > 0 && k < exchange->cables->len; k++) {
                rs_share cable = g_array_index(exchange->cables, rs_share, k);
                most[cable.link] = fmax(most[cable.link], cable.weight / on_ports);
            }
        }
    }
    double rate = rs_machine_bandwidth(fold->machine, port);
    for (int64_t link = 0; link < network->link_count; link++) demands[link] += most[link] * rate;
}

/* The senders' ports bound a cable's load, and so do the receivers'. */
rs_time rs_contended_time(const struct rs_fold *fold) {
    static const double rounding = 1 + 1e-9;
    const rs_network *network = &fold->machine->platform->network;
    g_autofree double *sent = g_new0(double, network->link_count), *received = g_new0(double, network->link_count);
    for (uint32_t port = 0; port < 2 * (uint32_t)network->rails; port++)
        add_demands(fold, port, port % 2 ? received : sent);
    rs_time total = 0;
    for (guint i = 0; i < fold->exchanges->len; i++) {
        const rs_exchange *exchange = fold->exchanges->pdata[i];
        rs_time longest = 0;
        for (guint k = 0; k < exchange->cables->len; k++) {
            rs_share cable = g_array_index(exchange->cables, rs_share, k);
            double capacity = rs_machine_bandwidth(fold->machine, cable.link);
            if (fmin(sent[cable.link], received[cable.link]) > capacity * rounding)
                longest = MAX(longest, rs_time_to_move(exchange->bytes * cable.weight, capacity));
        }
        total = rs_time_add(total, longest);
    }
    return total;
}
