#include "models/collectives/nccl/channels.h"

#include "models/collectives/nccl/paths.h"

static void free_channels(void *data) {
    rs_channels *channels = data;
    for (int i = 0; i < RS_MOST_CHANNELS; i++) {
        if (channels->hops[i]) g_array_unref(channels->hops[i]);
        if (channels->loads[i + 1].shares) g_array_unref(channels->loads[i + 1].shares);
    }
    g_free(channels);
}

/* A transport's weights are those of a send. Take out a send's loss on NVLink, and put in the algorithm's own
 * losses. */
static void weigh_links(rs_channels *channels) {
    const rs_machine *machine = channels->machine;
    const rs_document *document = machine->document;
    double *weights = channels->weights;
    for (int kind = 0; kind < RS_LINK_KINDS; kind++) weights[kind] = 1;
    weights[RS_LINK_NVLINK] /= 1 + machine->costs[channels->communicator->api].link_loss[RS_INTRA_NODE];
    if (channels->algorithm->reduces_in_nvswitches)
        weights[RS_LINK_NVLINK] /= rs_document_number(document, "nccl.nvls.efficiency");
    if (!channels->algorithm->is_nccl_ring)
        weights[RS_LINK_PORT] /= rs_document_number(document, "nccl.tree_efficiency");
}

rs_channels *rs_channels_for(rs_machine *machine, const rs_op *member, const rs_algorithm *algorithm) {
    rs_nccl_communicator *communicator = rs_nccl_communicator_of(machine, member);
    if (!communicator->channels) communicator->channels = g_ptr_array_new_with_free_func(free_channels);
    for (guint i = 0; i < communicator->channels->len; i++) {
        rs_channels *known = communicator->channels->pdata[i];
        if (known->algorithm == algorithm && known->kind == member->spec.collective_kind &&
            known->root == member->spec.root)
            return known;
    }
    rs_channels *channels = g_new(rs_channels, 1);
    *channels = (rs_channels){.machine = machine,
                              .group = member->group,
                              .communicator = communicator,
                              .layout = communicator->layout,
                              .algorithm = algorithm,
                              .kind = member->spec.collective_kind,
                              .root = member->spec.root};
    weigh_links(channels);
    g_ptr_array_add(communicator->channels, channels);
    rs_channel_hops(channels, 0);
    return channels;
}

const GArray *rs_channel_hops(rs_channels *channels, int channel) {
    if (channels->hops[channel]) return channels->hops[channel];
    channels->hops[channel] = g_array_new(FALSE, FALSE, sizeof(rs_hop));
    if (channels->group->size == 1)
        rs_channel_add_hop(channels, channel, (rs_hop){.sink = 1}); /* just a copy */
    else
        channels->algorithm->lay_channel(channels, channel);
    return channels->hops[channel];
}

/* The rings of a mesh end wherever its links allow. With CROSS_NIC=0 and no PXN, NCCL has no way to help them. */
static rs_relaying relaying_for(const rs_channels *channels, const rs_hop *hop) {
    const rs_nccl_state *state = rs_nccl_state_of(channels->machine);
    if (channels->communicator->lacks_nics) return RS_RELAY_IF_NEEDED; /* The receiver's rail may be dead here. */
    bool is_mesh = rs_machine_node(channels->machine, channels->group->ranks[hop->from])->nvswitches == 0;
    return is_mesh && (state->pxn || !state->keeps_to_rails) ? RS_RELAY_ALWAYS : RS_RELAY_IF_NEEDED;
}

const rs_transport *rs_hop_transport(const rs_channels *channels, int channel, const rs_hop *hop) {
    const int *ranks = channels->group->ranks;
    rs_endpoints ends = {.from = ranks[hop->from],
                         .to = ranks[hop->to],
                         .from_memory = rs_member_memory(channels->communicator, hop->from),
                         .to_memory = rs_member_memory(channels->communicator, hop->to),
                         .api = channels->communicator->api};
    rs_machine *machine = channels->machine;
    const rs_transport *transport =
        rs_nccl_find_path(machine, ends, UINT64_MAX, channel,
                          (rs_nccl_exit){.relaying = relaying_for(channels, hop), .nics = hop->exit_nics});
    if (hop->part == RS_WHOLE_PATH)
        rs_transport_spread_cap(machine);
    else
        rs_transport_halve(machine, hop->part == RS_TO_SWITCH);
    for (rs_share *share = transport->shares; share < transport->shares + transport->count; share++)
        if (share->link < machine->platform->link_count)
            share->weight *= channels->weights[rs_platform_link(machine->platform, share->link).kind];
    return transport;
}

void rs_channel_add_hop(rs_channels *channels, int channel, rs_hop hop) {
    const rs_transport *transport = rs_hop_transport(channels, channel, &hop);
    hop.latency = transport->latency;
    hop.between_nodes = transport->between_nodes;
    hop.is_slowed = hop.part == RS_WHOLE_PATH && transport->cap < INFINITY &&
                    channels->machine->platform->network.background.share > 0;
    g_array_append_val(channels->hops[channel], hop);
    channels->junctions = MAX(channels->junctions, MAX(hop.source, hop.sink) + 1);
}

/* Shares that are being summed, with each link once. */
typedef struct tally {
    GArray *shares;
    GHashTable *place_of_link; /* counted from 1 */
} tally;

static void add_shares(tally self, const rs_share *shares, guint count) {
    for (const rs_share *share = shares; share < shares + count; share++) {
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(self.place_of_link, GUINT_TO_POINTER(share->link)));
        if (place > 0) {
            g_array_index(self.shares, rs_share, place - 1).weight += share->weight;
            continue;
        }
        g_array_append_vals(self.shares, share, 1);
        g_hash_table_insert(self.place_of_link, GUINT_TO_POINTER(share->link), GUINT_TO_POINTER(self.shares->len));
    }
}

static void add_channel(rs_channels *channels, int channel, rs_channel_load *load, tally sum) {
    const GArray *hops = rs_channel_hops(channels, channel), *first = rs_channel_hops(channels, 0);
    for (guint i = 0; i < hops->len; i++) {
        const rs_hop *hop = &g_array_index(hops, rs_hop, i);
        const rs_transport *transport = rs_hop_transport(channels, channel, hop);
        add_shares(sum, transport->shares, (guint)transport->count);
        rs_time *latency = &load->latencies[rs_locality_for(hop->between_nodes)];
        *latency = MAX(*latency, hop->latency);
        load->is_one_chain &=
            hop->to == g_array_index(first, rs_hop, i).to && hop->from == g_array_index(first, rs_hop, i).from;
    }
}

/* Where NVLink joins the GPUs, PCIe only serves the network. */
static void find_rates(const rs_channels *channels, rs_channel_load *load) {
    const rs_machine *machine = channels->machine;
    bool has_nvlink = rs_nccl_is_all_nvlink(&channels->communicator->graphs);
    load->idle_rate = load->rates[RS_INTRA_NODE] = load->rates[RS_INTER_NODE] = INFINITY;
    for (guint i = 0; i < load->shares->len; i++) {
        rs_share share = g_array_index(load->shares, rs_share, i);
        double rate = rs_machine_bandwidth(machine, share.link) / share.weight;
        if (rate < load->idle_rate) load->limit = share.link;
        load->idle_rate = MIN(load->idle_rate, rate);
        bool is_local = share.link >= machine->platform->network.link_count &&
                        share.link < machine->platform->link_count &&
                        (!has_nvlink || rs_platform_link(machine->platform, share.link).kind == RS_LINK_NVLINK);
        load->rates[rs_locality_for(!is_local)] = MIN(load->rates[rs_locality_for(!is_local)], rate);
    }
}

/* Other jobs' traffic is simulated as more load on the first cable of a hop that it slows. */
static bool stands_for_other_jobs(rs_channels *channels, int count, uint32_t link) {
    uint32_t cables = channels->machine->platform->network.link_count;
    for (int channel = 0; link < cables && channel < count; channel++) {
        const GArray *hops = rs_channel_hops(channels, channel);
        for (const rs_hop *hop = (rs_hop *)hops->data; hop < (rs_hop *)hops->data + hops->len; hop++) {
            if (!hop->is_slowed) continue;
            const rs_share *share = rs_hop_transport(channels, channel, hop)->shares;
            while (share->link >= cables) share++;
            if (share->link == link) return true;
        }
    }
    return false;
}

/* A load goes on from the largest smaller one that is known. */
const rs_channel_load *rs_channels_load(rs_channels *channels, int count) {
    rs_channel_load *load = &channels->loads[count];
    if (load->shares) return load;
    int known = count - 1;
    while (known > 0 && !channels->loads[known].shares) known--;
    g_autoptr(GHashTable) place_of_link = g_hash_table_new(NULL, NULL);
    tally sum = {.shares = g_array_new(FALSE, FALSE, sizeof(rs_share)), .place_of_link = place_of_link};
    bool is_chain = channels->algorithm->is_nccl_ring && !channels->closed && channels->group->size > 1;
    *load = known ? channels->loads[known] : (rs_channel_load){.latencies = {-1, -1}, .is_one_chain = is_chain};
    if (known) add_shares(sum, (const rs_share *)load->shares->data, load->shares->len);
    load->shares = sum.shares;
    for (int channel = known; channel < count; channel++) add_channel(channels, channel, load, sum);
    find_rates(channels, load);
    load->is_slowed = stands_for_other_jobs(channels, count, load->limit);
    return load;
}
