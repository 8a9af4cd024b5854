#include "models/collectives/nccl/sends.h"

#include "models/collectives/nccl/paths.h"
#include "models/collectives/nccl/search.h"
#include "models/collectives/rank_set.h"

enum {
    SENDS_IN_A_BATCH = 8,    /* that one channel works on at once */
    RATED_CHANNEL_RATE = 14, /* GB/s; NCCL_P2P_PER_CHANNEL_NET_BW */
    LL_BYTES_A_CHANNEL = 16 << 10,
    NVLINK_CHUNK = 512 << 10,
    OTHER_CHUNK = 128 << 10,
};

/* What a communicator gives its sends. */
typedef struct send_layout {
    int channels, per_peer;
    int least;       /* that a message is cut into, so that all the peers together have every channel */
    int far_batches; /* that the peers in other nodes make up */
    bool has_several_nodes, is_all_nvlink, is_limited;
} send_layout;

static int power_of_two_from(int count) {
    return 1 << rs_log2_up(count);
}

static int batches_of(int peers) {
    return rs_divide_up(peers, SENDS_IN_A_BATCH);
}

static int count_neighbours(const rs_machine *machine, int rank) {
    int domain = rs_machine_nvlink_domain(machine, rank, RS_API_NCCL), count = 0;
    for (int other = 0; other < machine->ranks; other++)
        count += rs_machine_nvlink_domain(machine, other, RS_API_NCCL) == domain;
    return count;
}

static rs_nccl_graphs search_for(rs_machine *machine, int rank, int size, bool is_remote, rs_nccl_shape *shape) {
    const rs_node_kind *kind = rs_machine_kind(machine, rank);
    int neighbours = count_neighbours(machine, rank), in_host = kind->node.count[RS_GPU];
    /* Where the communicator is larger than the job, each process has several GPUs. */
    int local_size = !is_remote && size <= MAX(neighbours, in_host)
                         ? size
                         : (int)CLAMP((int64_t)size * neighbours / machine->ranks, 1, size - 1);
    g_autofree int *gpus = g_new(int, local_size);
    *shape = (rs_nccl_shape){.kind = kind,
                             .ranks = size,
                             .nodes = rs_divide_up(size, local_size),
                             .local_size = local_size,
                             .gpus = gpus,
                             .hosts = rs_divide_up(local_size, in_host)};
    uint64_t seen = 0;
    for (int i = 0; i < local_size; i++) {
        uint64_t nics = rs_nccl_nics_of(machine, kind, gpus[i] = i % in_host)->mask;
        if (gpus[i] == 0) seen = 0;
        shape->nics += !(seen & nics);
        seen |= nics;
    }
    rs_nccl_graphs graphs = rs_nccl_search(machine, shape);
    shape->gpus = NULL;
    return graphs;
}

static send_layout lay_out(rs_machine *machine, int rank, int size, bool is_remote) {
    const rs_nccl_state *state = rs_nccl_state_of(machine);
    rs_nccl_shape shape;
    rs_nccl_graphs graphs = search_for(machine, rank, size, is_remote, &shape);
    send_layout self = {.channels = power_of_two_from(graphs.channels),
                        .far_batches = (shape.nodes - 1) * batches_of(shape.local_size),
                        .has_several_nodes = shape.nodes > 1,
                        .is_all_nvlink = rs_nccl_is_all_nvlink(&graphs),
                        .is_limited = graphs.is_limited};
    int wanted = self.is_all_nvlink ? self.channels : 2;
    bool is_automatic = self.has_several_nodes && !state->channels_per_net_peer;
    if (self.has_several_nodes)
        wanted =
            MIN(wanted, is_automatic ? (int)ceil(graphs.nic_rate / RATED_CHANNEL_RATE) : state->channels_per_net_peer);
    self.per_peer = MIN(power_of_two_from(wanted), self.channels);
    while (is_automatic && self.per_peer > 1 && self.per_peer * batches_of(size) > self.channels) self.per_peer /= 2;
    for (self.least = self.per_peer; self.least > 1 && (int64_t)self.least * size > self.channels;) self.least /= 2;
    return self;
}

static const send_layout *layout_for(rs_machine *machine, const rs_endpoints *ends, bool is_remote) {
    GHashTable *known = rs_nccl_state_of(machine)->send_layouts;
    const rs_platform *platform = machine->platform;
    int size = CLAMP(ends->communicator_size, 2, MAX(machine->ranks * platform->most[RS_GPU], 2));
    gsize kind = (gsize)(rs_machine_kind(machine, ends->from) - platform->kinds);
    void *key = GSIZE_TO_POINTER(((gsize)size * (gsize)platform->kind_count + kind) * 2 + is_remote);
    send_layout *layout = g_hash_table_lookup(known, key);
    if (layout) return layout;
    layout = g_new(send_layout, 1);
    *layout = lay_out(machine, ends->from, size, is_remote);
    g_hash_table_insert(known, key, layout);
    return layout;
}

static double chunk_of(const send_layout *layout, const rs_nccl_state *state) {
    return fmin(layout->is_all_nvlink && !layout->has_several_nodes ? NVLINK_CHUNK : OTHER_CHUNK, state->buffer / 8);
}

/* A message is cut into parts of at least some fraction of a chunk. It takes more than the least number of channels
 * only once the parts are long (addP2pToPlan in enqueue.cc). */
static int count_parts(const send_layout *layout, double chunk, double bytes) {
    double shortest = layout->has_several_nodes ? chunk / 2 : chunk / 8;
    double longest = layout->has_several_nodes ? chunk : 32 * chunk;
    int parts = (int)CLAMP(ceil(bytes / shortest), 1, layout->least);
    while (bytes / parts > longest && 2 * parts <= layout->per_peer) parts *= 2;
    return parts;
}

/* The @p first bytes of each part are copied into the connection's buffer before they can move on. Between nodes, the
 * sends that are @p ahead share the NIC with this one, so all begin and end together. The wire then hides neither the
 * proxy's work on each in turn, nor the copies of a batch, whose sends divide a block's warps (device/sendrecv.h). */
static void use_simple(rs_transport *transport, const rs_nccl_state *state, double first, int ahead) {
    const rs_kernel_costs *simple = &state->kernels[RS_SIMPLE];
    rs_time copy = rs_time_to_move(first, simple->channel_rate);
    if (transport->between_nodes)
        transport->latency += MIN(ahead + 1, SENDS_IN_A_BATCH) * copy + (ahead + 1) * state->proxy.send_time +
                              simple->network_hop + state->proxy.latency;
    else
        transport->latency += copy + simple->local_hop;
}

/* Flags take half the wire. */
static void use_ll(rs_transport *transport, const rs_nccl_state *state) {
    for (int i = 0; i < transport->count; i++) transport->shares[i].weight *= 2;
    transport->latency += state->kernels[RS_LL].local_hop;
}

/* The channels that all of a rank's sends of this kind have between them, or INFINITY if those never hold them back.
 * The peers of one batch share theirs. */
static double shared_channels(const send_layout *layout, int parts, bool between_nodes) {
    if (between_nodes) return MIN(parts * MAX(layout->far_batches, 1), layout->channels);
    return layout->is_limited ? (double)layout->channels : INFINITY;
}

/* A rank's sends share its channels, as they would share its core. With TCP, the proxy thread may be slower still. */
static void load_sender(rs_machine *machine, int rank, double rate_of_channels) {
    double socket_rate = rs_nccl_state_of(machine)->proxy.socket_rate;
    if (machine->transport->between_nodes && socket_rate < rate_of_channels)
        rs_transport_add_core(machine, rank, (double)RS_SECOND / socket_rate, RS_CAUSE_COPY);
    else if (rate_of_channels < INFINITY)
        rs_transport_add_core(machine, rank, (double)RS_SECOND / rate_of_channels, RS_CAUSE_CHANNEL);
}

const rs_transport *rs_nccl_find_send_behind(rs_machine *machine, const rs_endpoints *ends, uint64_t bytes,
                                             int connection, int ahead) {
    const rs_nccl_state *state = rs_nccl_state_of(machine);
    if (state->refusal && machine->engine) rs_engine_fail(machine->engine, RS_EXIT_BAD_INPUT, "%s", state->refusal);
    rs_transport *transport =
        rs_nccl_find_path(machine, *ends, bytes, connection, (rs_nccl_exit){.relaying = RS_RELAY_TO_RAIL});
    if (rs_machine_node(machine, ends->from)->count[RS_GPU] == 0) return transport;
    const send_layout *layout = layout_for(machine, ends, transport->between_nodes);
    double rate = layout->has_several_nodes ? state->send_channel_rate : state->kernels[RS_SIMPLE].channel_rate;
    double chunk = chunk_of(layout, state);
    int parts = count_parts(layout, chunk, (double)bytes);
    if (parts * rate < transport->cap) transport->causes.of_cap = RS_CAUSE_CHANNEL;
    transport->cap = MIN(transport->cap, parts * rate);
    if (!transport->between_nodes && bytes <= (uint64_t)parts * LL_BYTES_A_CHANNEL)
        use_ll(transport, state);
    else
        use_simple(transport, state, fmin(chunk, (double)bytes / parts), ahead);
    load_sender(machine, ends->from, shared_channels(layout, parts, transport->between_nodes) * rate);
    return transport;
}

/* Each send between nodes crosses the link that stands for its rank's channels. */
const rs_transport *rs_nccl_find_send(rs_machine *machine, const rs_endpoints *ends, uint64_t bytes, int connection) {
    unsigned ahead = machine->options.network->flows_on(machine->network, rs_machine_core_link(machine, ends->from));
    return rs_nccl_find_send_behind(machine, ends, bytes, connection, (int)ahead);
}
