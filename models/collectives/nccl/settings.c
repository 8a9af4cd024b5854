#include "models/collectives/nccl/settings.h"

#include "platforms/topologies/faults.h"
#include "text/input.h"
#include "text/words.h"

const char *const rs_nccl_protocol_names[RS_PROTOCOLS + 1] = {
    [RS_LL] = "LL", [RS_LL128] = "LL128", [RS_SIMPLE] = "Simple"};

enum { MOST_NICS = 64, SMALLEST_BUFFER = 4 << 10 };

static rs_p2p_level level_at(const rs_document *document, const char *path) {
    if (rs_document_is(document, path, "loc") || rs_document_is(document, path, "nvl")) return RS_P2P_NEVER;
    return rs_document_is(document, path, "pix") || rs_document_is(document, path, "pxb") ? RS_P2P_SWITCH
                                                                                          : RS_P2P_ALWAYS;
}

rs_path_limits rs_nccl_path_limits(const rs_document *document) {
    return (rs_path_limits){.sets_peer_access = !rs_document_is(document, "nccl.p2p_level", "auto"),
                            .sets_gpudirect = !rs_document_is(document, "nccl.gdr_level", "auto"),
                            .peer_access = level_at(document, "nccl.p2p_level"),
                            .gpudirect = level_at(document, "nccl.gdr_level"),
                            .avoids_nvlink = rs_document_is(document, "nccl.p2p_level", "loc"),
                            .uses_sockets = rs_document_flag(document, "nccl.sockets"),
                            .queue_pairs = rs_document_int(document, "nccl.queue_pairs")};
}

static rs_kernel_costs read_kernel(const rs_document *document, const char *name) {
    return (rs_kernel_costs){
        .launch = rs_document_duration(document, rs_label_printf("nccl.%s.launch", name).text),
        .local_hop = rs_document_duration(document, rs_label_printf("nccl.%s.local_hop", name).text),
        .tree_hop = rs_document_duration(document, rs_label_printf("nccl.%s.tree_hop", name).text),
        .channel_rate = rs_document_rate(document, rs_label_printf("nccl.%s.channel_rate", name).text)};
}

static double rate_or(const rs_document *document, const char *path, double fallback) {
    return rs_document_has(document, path) ? rs_document_rate(document, path) : fallback;
}

static void read_costs(rs_nccl_state *self, const rs_document *document) {
    static const char *const keys[RS_PROTOCOLS] = {[RS_LL] = "ll", [RS_LL128] = "ll128", [RS_SIMPLE] = "simple"};
    for (rs_nccl_protocol protocol = 0; protocol < RS_PROTOCOLS; protocol++) {
        self->kernels[protocol] = read_kernel(document, keys[protocol]);
        self->kernels[protocol].network_hop =
            rs_document_duration(document, rs_label_printf("nccl.%s.network_hop", keys[protocol]).text);
    }
    self->nvls_kernel = read_kernel(document, "nvls");
    self->nvls_kernel.network_hop = self->kernels[RS_SIMPLE].network_hop;
    self->proxy = (rs_proxy_costs){
        .latency = rs_document_duration(document, "nccl.proxy.latency") +
                   (self->uses_tcp ? rs_document_duration(document, "nccl.proxy.socket_latency") : 0),
        .gap = rs_document_duration(document, "nccl.proxy.gap"),
        .ll_gap = rs_document_duration(document, "nccl.proxy.ll_gap"),
        .send_time = rs_document_duration(document, "nccl.proxy.send_time"),
        .ll_rate = rate_or(document, "nccl.proxy.ll_rate", INFINITY),
        .socket_rate = self->uses_tcp ? rs_document_rate(document, "nccl.proxy.socket_rate") : INFINITY};
    self->head_time = rs_document_duration(document, "nccl.nvls.head_time");
    self->tree_rate = rs_document_number(document, "nccl.tree_rate");
    self->send_channel_rate = rate_or(document, "nccl.p2p.channel_rate", self->kernels[RS_SIMPLE].channel_rate);
}

/* A release is written as 2.27, 2.27.7 or 2.27.7+cuda12.9. Python and spreadsheets turn 2.30 into 2.3. */
static gboolean read_release(rs_nccl_state *self, const rs_document *document, GError **error) {
    const char *text = rs_document_text(document, "nccl.version");
    if (!g_str_has_prefix(text, "2.") || !g_ascii_isdigit(text[2]))
        return rs_document_refuse(document, "nccl.version", error,
                                  "\"%s\" is not a release of NCCL 2; write, for example, \"2.27\"", text);
    if (rs_is_one_of(text, "2.1 2.2 2.3"))
        return rs_document_refuse(document, "nccl.version", error,
                                  "%s may have lost a zero; write \"%s0\" as text, or \"%s.0\" for the old release",
                                  text, text, text);
    self->release = (int)MIN(g_ascii_strtoull(text + 2, NULL, 10), G_MAXINT);
    return TRUE;
}

/* @return a bit for each of a node's @p count NICs that nccl.nics allows, or 0 with an error. A system also numbers its
 * storage and management NICs, which a platform leaves out. So a list that goes beyond the platform's only counts. */
static uint64_t usable_nics(const rs_document *document, int count, GError **error) {
    const char *text = rs_document_text(document, "nccl.nics");
    bool excludes = text[0] == '^';
    g_auto(GStrv) words = g_strsplit_set(text + excludes, ",[]", -1); /* In a sweep, a list needs its brackets. */
    uint64_t all = UINT64_MAX >> (MOST_NICS - count), named = 0;
    for (char **word = words; *word; word++) {
        int64_t number = 0;
        if (!*g_strstrip(*word)) continue;
        if (!rs_parse_count(*word, 0, MOST_NICS - 1, &number, NULL))
            return rs_document_refuse(document, "nccl.nics", error,
                                      "\"%s\" is not the number of a NIC; write, for example, \"0,1,4\" or \"^2,3\"",
                                      *word);
        named |= UINT64_C(1) << number;
    }
    if (!excludes && named & ~all) named = UINT64_MAX >> (MOST_NICS - MIN(__builtin_popcountll(named), count));
    uint64_t usable = excludes || !named ? all & ~named : named;
    if (!usable)
        rs_document_refuse(document, "nccl.nics", error, "\"%s\" leaves none of the %d NICs; allow at least one", text,
                           count);
    return usable;
}

static rs_gpu_nics nearest_nics(const rs_node *node, int gpu, uint64_t usable) {
    rs_gpu_nics found = {.distance = G_MAXINT};
    for (int nic = 0; nic < node->count[RS_NIC]; nic++) {
        const rs_node_route *route =
            rs_node_route_between(node, rs_node_device(node, RS_GPU, gpu), rs_node_device(node, RS_NIC, nic));
        int distance = route->count + (route->is_direct ? 0 : (int)G_N_ELEMENTS(route->links));
        if (!(usable >> nic & 1) || distance > found.distance) continue;
        if (distance < found.distance) found = (rs_gpu_nics){.distance = distance, .is_near = route->is_direct};
        found.mask |= UINT64_C(1) << nic;
    }
    return found;
}

/* GPUs that have the same nearest NICs divide them, or take them in turn if there are too few. */
static void assign_nics(const rs_node *node, uint64_t usable, rs_gpu_nics *assigned) {
    int gpus = node->count[RS_GPU];
    rs_gpu_nics nearest[RS_MOST_GPUS];
    for (int gpu = 0; gpu < gpus; gpu++) nearest[gpu] = nearest_nics(node, gpu, usable);
    for (int gpu = 0; gpu < gpus; gpu++) {
        int rivals = 1, turn = 0, nics = __builtin_popcountll(nearest[gpu].mask);
        for (int other = 0; other < gpus; other++) {
            if (other == gpu || nearest[other].mask != nearest[gpu].mask) continue;
            rivals++;
            turn += other < gpu;
        }
        int share = MAX(nics / rivals, 1), first = turn * share % MAX(nics, 1);
        assigned[gpu] = (rs_gpu_nics){.distance = nearest[gpu].distance, .is_near = nearest[gpu].is_near};
        for (int nic = 0, index = 0; nic < node->count[RS_NIC]; nic++) {
            if (!(nearest[gpu].mask >> nic & 1)) continue;
            if (index >= first && index < first + share) assigned[gpu].mask |= UINT64_C(1) << nic;
            index++;
        }
    }
}

/* With sockets, NCCL takes the first interface. A wrong list fails the run, and until then the first NIC serves. */
static void assign_all_nics(rs_nccl_state *self, const rs_machine *machine, GError **error) {
    const rs_platform *platform = machine->platform;
    size_t gpus = (size_t)platform->most[RS_GPU];
    self->nics = g_new0(rs_gpu_nics, (size_t)platform->kind_count * gpus);
    for (int kind = 0; kind < platform->kind_count; kind++) {
        const rs_node *node = &platform->kinds[kind].node;
        if (node->count[RS_GPU] == 0) continue;
        uint64_t usable = usable_nics(machine->document, node->count[RS_NIC], *error ? NULL : error);
        if (!usable || machine->costs[RS_API_NCCL].limits.uses_sockets) usable = 1;
        assign_nics(node, usable, self->nics + (size_t)kind * gpus);
    }
}

static const char *list_at(const rs_document *document, const char *path) {
    const char *text = rs_document_text(document, path);
    return *text ? text : NULL;
}

static void free_state(void *data) {
    rs_nccl_state *self = data;
    g_hash_table_unref(self->send_layouts);
    g_free(self->refusal);
    g_free(self->nics);
    g_free(self);
}

rs_nccl_state *rs_nccl_state_of(rs_machine *machine) {
    if (machine->nccl) return machine->nccl;
    const rs_document *document = machine->document;
    const rs_network *network = &machine->platform->network;
    const rs_path_limits *limits = &machine->costs[RS_API_NCCL].limits;
    bool uses_tcp = limits->uses_sockets || !network->technology.rdma;
    rs_nccl_state *self = machine->nccl = g_new(rs_nccl_state, 1);
    machine->free_nccl = free_state;
    *self = (rs_nccl_state){
        .min_channels = rs_document_int(document, "nccl.min_channels"),
        .max_channels = rs_document_int(document, "nccl.max_channels"),
        .min_ctas = rs_document_int(document, "nccl.min_ctas"),
        .max_ctas = rs_document_int(document, "nccl.max_ctas"),
        .channels = rs_document_int(document, "nccl.channels"),
        .local_channels = rs_document_int(document, "nccl.local_channels"),
        .channels_per_net_peer = rs_document_int(document, "nccl.channels_per_net_peer"),
        .nvls_channels = rs_document_int(document, "nccl.nvls.channels"),
        .cross_nic = rs_document_int(document, "nccl.cross_nic"),
        .iterations = rs_document_int(document, "nccl.iterations"),
        .nvls = rs_document_flag(document, "nccl.nvls.enable") && !limits->avoids_nvlink,
        .sharp = rs_document_flag(document, "network.sharp") && rs_document_flag(document, "nccl.collnet") && !uses_tcp,
        .bars_sharp =
            !rs_document_flag(document, "nccl.collnet") ||
            (rs_document_user_gave(document, "network.sharp") && !rs_document_flag(document, "network.sharp")),
        .pxn = rs_document_flag(document, "nccl.pxn") && !limits->avoids_nvlink,
        .uses_tcp = uses_tcp,
        .algorithms = list_at(document, "nccl.algorithms"),
        .protocols = list_at(document, "nccl.protocols"),
        .forced_protocol = rs_find_word(rs_document_text(document, "nccl.protocol"), rs_nccl_protocol_names),
        .buffer = (double)MAX(rs_document_size(document, "nccl.buffer"), SMALLEST_BUFFER),
        .nvls_chunk = (double)rs_document_size(document, "nccl.nvls.chunk"),
        .reported_latency = uses_tcp ? 0 : rs_time_us(rs_document_duration(document, "nccl.proxy.reported_latency")),
        .send_layouts = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    self->keeps_to_rails = self->cross_nic == 0 || network->rail_design == RS_RAILS_ONLY;
    read_costs(self, document);
    g_autoptr(GError) error = NULL;
    read_release(self, document, &error);
    assign_all_nics(self, machine, &error);
    self->refusal = error ? g_strdup(error->message) : NULL;
    return self;
}

const rs_gpu_nics *rs_nccl_nics_of(rs_machine *machine, const rs_node_kind *kind, int gpu) {
    const rs_platform *platform = machine->platform;
    return &rs_nccl_state_of(machine)->nics[(kind - platform->kinds) * platform->most[RS_GPU] + gpu];
}

uint64_t rs_nccl_dead_nics(const rs_machine *machine, int host) {
    const rs_network *network = &machine->platform->network;
    uint64_t dead = 0;
    for (int nic = 0; network->detours && nic < rs_platform_node(machine->platform, host)->count[RS_NIC]; nic++)
        dead |= (uint64_t)!rs_port_is_up(network, host * network->rails + nic) << nic;
    return dead;
}
