#include "models/collectives/nccl/search.h"

enum { MOST_FOUND = RS_MOST_CHANNELS / 2, MOST_HEADS = 32, RUNGS = 20 };

/* The rates that the search tries, falling, and ending with 0. */
typedef struct ladders {
    double one_node[RUNGS], several_nodes[RUNGS];
    double nvlink; /* the nominal share of a link's line rate */
} ladders;

/* clang-format off */
static const ladders until_ampere = {
    .one_node =      {40, 30, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3},
    .several_nodes = {48, 30, 28, 24, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3, 2.4, 1.2, 0.24, 0.12},
    .nvlink = 20.0 / 25};
static const ladders hopper = {
    .one_node =      {60, 50, 40, 30, 24, 20, 15, 12, 11, 6, 3},
    .several_nodes = {48, 45, 42, 40, 30, 24, 22, 20, 17.5, 15, 12, 6, 3, 2.4, 1.2, 0.24, 0.12},
    .nvlink = 20.6 / 25};
static const ladders blackwell = {
    .one_node =      {90, 80, 70, 60, 50, 40, 30, 24, 20, 19, 18},
    .several_nodes = {96, 48, 45.1, 42, 40, 30, 24, 22, 20, 17.5, 15, 12, 6, 3, 2.4, 1.2, 0.24, 0.12},
    .nvlink = 40.1 / 50};
/* clang-format on */

/* Some equal links, each of which takes a whole number of channels. */
typedef struct links {
    int count;
    double rate;
} links;

/* The nominal rates that channels must fit into. */
typedef struct room {
    const rs_nccl_shape *shape;
    const double *ladder;
    links local; /* out of one GPU */
    links nics;
} room;

static int channels_in(links self, double rate) {
    return self.count * (int)MIN(self.rate / rate * (1 + 1e-9), MOST_FOUND);
}

/* Between nodes, a channel leaves one GPU by a NIC, so channels that end at different GPUs spare each GPU some. */
static int channels_that_fit(const room *self, double rate) {
    int gpus = self->shape->local_size, local = channels_in(self->local, rate);
    if (self->shape->nodes == 1) return MIN(local, MOST_FOUND);
    int count = MIN(channels_in(self->nics, rate), MOST_FOUND);
    while (gpus > 1 && count - count / gpus > local) count--;
    return count;
}

/* The highest rung that is at most @p most, or else the lowest. */
static double rung_within(const double *ladder, double most) {
    while (ladder[0] > most * (1 + 1e-9) && ladder[1] > 0) ladder++;
    return ladder[0];
}

static void find_rings(rs_nccl_graphs *graphs, const room *self) {
    for (const double *rate = self->ladder; *rate > 0.49 * graphs->ring_rate; rate++) {
        int count = channels_that_fit(self, *rate);
        if (count * *rate <= graphs->found * graphs->ring_rate) continue;
        graphs->found = count;
        graphs->ring_rate = *rate;
    }
    if (graphs->found == 0) {
        graphs->found = 1;
        graphs->ring_rate = rung_within(self->ladder, 0);
    }
    bool is_new = self->shape->kind->gpu.capability > 80;
    if (graphs->ring_rate < 25 || (is_new && graphs->ring_rate < 50 && graphs->found > 4)) return;
    graphs->found = MIN(2 * graphs->found, MOST_FOUND);
    graphs->ring_rate /= 2;
}

/* A tree has as many channels as the ring, and its chains may be up to twice as fast as its hops between nodes. NVLS
 * has a channel for each head, whose links carry the data of all channels and its own once more. */
static void find_trees(rs_nccl_graphs *graphs, const room *self) {
    const rs_nccl_shape *shape = self->shape;
    double local = self->local.count * self->local.rate;
    int sharing = MAX(graphs->found - graphs->found / shape->local_size, 1);
    double chain = MIN(shape->local_size > 1 ? local / sharing : INFINITY, 2 * graphs->ring_rate);
    graphs->tree_rate = MAX(graphs->ring_rate, rung_within(self->ladder, chain));
    graphs->heads = MIN(shape->nodes > 1 ? shape->nics : shape->local_size, MOST_HEADS);
    double through_switches = local / (graphs->heads + 1), network = shape->nodes > 1 ? self->nics.rate : INFINITY;
    graphs->head_rate =
        rung_within(self->ladder, MIN(shape->nodes > 1 ? 2 * through_switches : through_switches, network));
    graphs->nvls_rate = rung_within(self->ladder, MIN(through_switches, 2 * network));
}

/* PCIe 3 x16 counts as 12 GB/s, and each later generation as twice the one before. */
static double pcie_rate(const rs_document *document) {
    return ldexp(12.0 / 16 * rs_document_int(document, "node.pcie.lanes"),
                 rs_document_int(document, "node.pcie.generation") - 3);
}

/* NCCL goes by the CPU's model. The generation of its PCIe tells Intel's apart. */
static double socket_link_rate(const rs_document *document) {
    if (rs_document_is(document, "node.cpu.vendor", "amd")) return 16;
    return rs_document_int(document, "node.pcie.generation") >= 5 ? 22 : 10;
}

/* The NVLinks from the first GPU to the others, in a mesh. */
static links mesh_links(const rs_nccl_shape *shape, double one_link) {
    const rs_node *node = &shape->kind->node;
    int peers = 0, total = 0, narrowest = G_MAXINT;
    for (int i = 1; i < shape->local_size; i++) {
        int width = node->nvlink_width[shape->gpus[0] * node->count[RS_GPU] + shape->gpus[i]];
        if (width == 0) continue;
        peers++;
        total += width;
        narrowest = MIN(narrowest, width);
    }
    /* The count is negative if they are too few for a ring. */
    return (links){.count = total / narrowest * (peers < MIN(2, shape->local_size - 1) ? -1 : 1),
                   .rate = narrowest * one_link};
}

static links find_local_links(rs_nccl_graphs *graphs, const rs_machine *machine, const rs_nccl_shape *shape,
                              double nvlink_share) {
    const rs_node *node = &shape->kind->node;
    const rs_document *document = shape->kind->document;
    double one_link = nvlink_share * rs_document_rate(document, "node.nvlink.bandwidth") / 1e9;
    bool avoids_nvlink = machine->costs[RS_API_NCCL].limits.avoids_nvlink;
    links nvlinks = avoids_nvlink      ? (links){0}
                    : node->nvswitches ? (links){.count = 1, .rate = node->nvlinks_per_gpu * one_link}
                                       : mesh_links(shape, one_link);
    graphs->local_path = shape->local_size == 1 ? RS_ONE_GPU : shape->hosts > 1 ? RS_BY_MNNVL : RS_BY_NVLINK;
    if (nvlinks.count > 0 && shape->local_size > 1) return nvlinks;
    graphs->has_bridges = nvlinks.count < 0;
    links pcie = {.count = graphs->has_bridges ? 2 : 1, .rate = pcie_rate(document)};
    if (shape->local_size == 1) return pcie;
    int first = rs_node_device(node, RS_GPU, shape->gpus[0]),
        last = rs_node_device(node, RS_GPU, shape->gpus[shape->local_size - 1]);
    rs_p2p_level level = rs_machine_peer_access(machine, RS_API_NCCL, node);
    graphs->local_path = rs_node_reaches(node, level, first, last) ? RS_BY_PCIE : RS_BY_HOST;
    if (node->devices[first].socket != node->devices[last].socket)
        pcie.rate = MIN(pcie.rate, socket_link_rate(document));
    return pcie;
}

/* LL128 relies on 128-byte stores staying whole. They do over NVLink and behind a PCIe switch, and since 2.27 NCCL
 * trusts C2C too. */
static void rate_network(rs_nccl_graphs *graphs, rs_machine *machine, const rs_nccl_shape *shape) {
    const rs_nccl_state *state = rs_nccl_state_of(machine);
    const rs_node *node = &shape->kind->node;
    int gpu = shape->gpus[0];
    for (int i = 1; i < shape->local_size; i++)
        if (rs_nccl_nics_of(machine, shape->kind, shape->gpus[i])->distance <
            rs_nccl_nics_of(machine, shape->kind, gpu)->distance)
            gpu = shape->gpus[i];
    uint64_t nics = rs_nccl_nics_of(machine, shape->kind, gpu)->mask;
    int device = rs_node_device(node, RS_GPU, gpu), nic = rs_node_device(node, RS_NIC, __builtin_ctzll(nics));
    const rs_node_route *route = rs_node_route_between(node, device, nic);
    rs_p2p_level level = rs_machine_gpudirect(machine, RS_API_NCCL, node);
    bool by_c2c = route->crosses_cpu && route->is_direct;
    double line_rate = MIN(machine->platform->network.technology.line_rate, node->nic_line_rate) / 1e9;
    double pcie = pcie_rate(shape->kind->document);
    graphs->nic_rate =
        by_c2c ? __builtin_popcountll(nics) * MIN(line_rate, pcie) : MIN(__builtin_popcountll(nics) * line_rate, pcie);
    graphs->network_path = shape->nodes == 1                           ? RS_ONE_NODE
                           : state->uses_tcp                           ? RS_BY_TCP
                           : rs_node_reaches(node, level, device, nic) ? RS_BY_GDR
                                                                       : RS_BY_STAGING;
    bool stays_whole = graphs->network_path == RS_BY_GDR && (by_c2c ? state->release >= 27 : route->is_direct);
    graphs->suits_ll128 = rs_nccl_is_all_nvlink(graphs) && (shape->nodes == 1 || stays_whole);
}

/* The most is applied first, and so the least wins. A variable that sets a limit replaces the communicator's own. */
static void count_channels(rs_nccl_graphs *graphs, const rs_nccl_state *state, const rs_nccl_shape *shape) {
    int count = 2 * graphs->found, given = shape->nodes > 1 ? state->channels : state->local_channels;
    int capability = shape->kind->gpu.capability;
    int min_ctas = state->min_ctas > 1 ? state->min_ctas : shape->min_ctas;
    int max_ctas = state->max_ctas < RS_MOST_CHANNELS || !shape->max_ctas ? state->max_ctas : shape->max_ctas;
    if (capability >= 90 && shape->nodes > 1 && graphs->ring_rate > 45 && count < 16) count *= 2;
    if (given) count = given;
    graphs->channels = MAX(MIN(count, MIN(state->max_channels, max_ctas)), MAX(state->min_channels, min_ctas));
    graphs->is_limited = graphs->channels < count;
    int nvls = state->nvls_channels ? state->nvls_channels : capability < 100 ? 16 : shape->nodes == 1 ? 24 : 32;
    graphs->nvls_channels = MAX(MIN(nvls, max_ctas), min_ctas);
}

rs_nccl_graphs rs_nccl_search(rs_machine *machine, const rs_nccl_shape *shape) {
    int capability = shape->kind->gpu.capability;
    const ladders *generation = capability >= 100 ? &blackwell : capability >= 90 ? &hopper : &until_ampere;
    rs_nccl_graphs graphs = {.capability = capability,
                             .has_amd_cpu = rs_document_is(shape->kind->document, "node.cpu.vendor", "amd"),
                             .has_arm_cpu = rs_document_is(shape->kind->document, "node.cpu.vendor", "arm")};
    room self = {.shape = shape,
                 .ladder = shape->nodes > 1 ? generation->several_nodes : generation->one_node,
                 .local = find_local_links(&graphs, machine, shape, generation->nvlink)};
    rate_network(&graphs, machine, shape);
    self.nics = (links){.count = shape->nics, .rate = graphs.nic_rate};
    find_rings(&graphs, &self);
    find_trees(&graphs, &self);
    count_channels(&graphs, rs_nccl_state_of(machine), shape);
    return graphs;
}

#define WITH_EACH_NETWORK(local)                                                                                       \
    { local, local ", NET/GDRDMA", local ", NET through host memory", local ", NET/Socket" }

const char *rs_nccl_transport_names(const rs_nccl_graphs *graphs) {
    static const char *const names[RS_LOCAL_PATHS][RS_NETWORK_PATHS] = {
        [RS_ONE_GPU] = {"none", "NET/GDRDMA", "NET through host memory", "NET/Socket"},
        [RS_BY_NVLINK] = WITH_EACH_NETWORK("P2P/NVLink"),
        [RS_BY_MNNVL] = WITH_EACH_NETWORK("P2P/MNNVL"),
        [RS_BY_PCIE] = WITH_EACH_NETWORK("P2P/PCIe"),
        [RS_BY_HOST] = WITH_EACH_NETWORK("SHM"),
    };
    return names[graphs->local_path][graphs->network_path];
}
