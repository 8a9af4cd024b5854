#include "analysis/verdict.h"

#include "platforms/topologies/faults.h"

/* What is known of the run, and the cause that the verdict is about. */
typedef struct evidence {
    const rs_machine *machine;
    const rs_profile *profile;
    const rs_link_census *census;
    const rs_diagnosis *diagnosis;
    int cause;
    double percent; /* of the critical path that the cause takes */
} evidence;

/* How the verdict begins for each cause. */
static const char *const subjects[RS_CAUSES] = {
    [RS_CAUSE_COMPUTE] = "compute is",
    [RS_CAUSE_LATENCY] = "latency is",
    [RS_CAUSE_LATE_RANK] = "waiting for a late rank is",
    [RS_CAUSE_OF_LINK(RS_LINK_MEMORY)] = "memory bandwidth is",
    [RS_CAUSE_OF_LINK(RS_LINK_SOCKET)] = "the link between the sockets is",
    [RS_CAUSE_OF_LINK(RS_LINK_PCIE)] = "PCIe is",
    [RS_CAUSE_OF_LINK(RS_LINK_C2C)] = "the C2C link is",
    [RS_CAUSE_OF_LINK(RS_LINK_NVLINK)] = "NVLink is",
    [RS_CAUSE_OF_LINK(RS_LINK_MESSAGES)] = "the rate of messages is",
    [RS_CAUSE_OF_LINK(RS_LINK_PORT)] = "the NICs are",
    [RS_CAUSE_OF_LINK(RS_LINK_FABRIC)] = "the fabric is",
    [RS_CAUSE_COPY] = "copying is",
    [RS_CAUSE_REDUCTION] = "the reduction's arithmetic is",
    [RS_CAUSE_CHANNEL] = "the GPUs' channels are",
    [RS_CAUSE_STORAGE] = "storage is",
    [RS_CAUSE_KERNEL] = "kernels are",
};

G_GNUC_PRINTF(4, 5)
static rs_bottleneck make_verdict(const evidence *self, const char *kind, const char *culprit, const char *format,
                                  ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (rs_bottleneck){
        .kind = kind,
        .culprit = g_strdup(culprit),
        .verdict = g_strdup_printf("%s %.0f%% of the critical path: %s", subjects[self->cause], self->percent, reason)};
}

static rs_bottleneck blame_core(const evidence *self, int rank) {
    return make_verdict(self, "slow-rank", rs_label_printf("rank%d", rank).text,
                        "rank %d, on node%d, is %.3g times slower than it should be", rank,
                        self->machine->places[rank].node, rs_machine_noise(self->machine, rank).slowdown);
}

/* One rank is to blame if its excess over the average explains at least half of the waiting. */
static rs_bottleneck judge_lateness(const evidence *self) {
    const rs_diagnosis *diagnosis = self->diagnosis;
    const rs_degradation *degradation = &self->machine->platform->degradation;
    double mean = diagnosis->mean[RS_COMPUTING], most = (double)diagnosis->most_compute;
    int rank = 0;
    while (self->profile->ranks[rank].spent[RS_COMPUTING] < diagnosis->most_compute) rank++;
    bool is_always_the_same = most > mean && most - mean >= (double)diagnosis->path.spent[RS_CAUSE_LATE_RANK] / 2;
    if (is_always_the_same && rs_machine_noise(self->machine, rank).slowdown > 1) return blame_core(self, rank);
    if (is_always_the_same)
        return make_verdict(self, "slow-rank", rs_label_printf("rank%d", rank).text,
                            "rank %d, on node%d, computes %.3g times as long as the average one", rank,
                            self->machine->places[rank].node, most / mean);
    if (degradation->noise_duration > 0)
        return make_verdict(
            self, "noise", NULL, "noise takes each core away for %s in every %s, and all wait for whichever it hits",
            rs_format_duration(degradation->noise_duration).text, rs_format_duration(degradation->noise_period).text);
    return make_verdict(self, "serialisation", NULL, "the ranks compute about equally long, but not at the same time");
}

static rs_bottleneck judge_latency(const evidence *self) {
    enum { MANY_FOR_A_RANK = 20, SMALL = 64 << 10 };
    const rs_profile *profile = self->profile;
    double each = (double)profile->messages / profile->rank_count;
    double bytes = (double)profile->message_bytes / (double)MAX(profile->messages, 1);
    if (each >= MANY_FOR_A_RANK && bytes <= SMALL)
        return make_verdict(self, "small-messages", NULL,
                            "many small messages, %.0f a rank of %s on average; send fewer and larger ones", each,
                            rs_format_amount(bytes).text);
    return make_verdict(self, "latency", NULL, "the time goes to hops and overheads, so more bandwidth would not help");
}

static rs_bottleneck judge_cores(const evidence *self) {
    const rs_machine *machine = self->machine;
    int slowest = 0;
    for (int rank = 1; machine->uneven_cores && rank < machine->ranks; rank++)
        if (rs_machine_noise(machine, rank).slowdown > rs_machine_noise(machine, slowest).slowdown) slowest = rank;
    if (rs_machine_noise(machine, slowest).slowdown > 1) return blame_core(self, slowest);
    if (machine->costs[RS_API_NCCL].limits.uses_sockets && machine->nccl)
        return make_verdict(self, "cores", NULL, "NCCL sends over TCP sockets, so a core handles every byte");
    return make_verdict(self, "cores", NULL, "one core of each rank handles every byte");
}

/* The devices of @p kind that hang below the device @p top in the node's PCIe tree. */
static int count_below(const rs_node *node, int top, rs_device_kind kind) {
    int count = 0;
    for (int number = 0; number < node->count[kind]; number++) {
        int device = rs_node_device(node, kind, number);
        while (device >= 0 && device != top) device = node->devices[device].parent;
        count += device == top;
    }
    return count;
}

/* The PCIe switch that @p link joins to what is above it, if several GPUs or several NICs share that; else -1. */
static int find_shared_switch(const rs_platform *platform, uint32_t link) {
    int node_number = 0, inside = rs_platform_locate_link(platform, link, &node_number);
    const rs_node *node = rs_platform_node(platform, node_number);
    for (int number = 0; number < node->count[RS_PCIE_SWITCH]; number++) {
        int device = rs_node_device(node, RS_PCIE_SWITCH, number), up = node->devices[device].up_link;
        if ((inside == up || inside == up + 1) &&
            (count_below(node, device, RS_GPU) > 1 || count_below(node, device, RS_NIC) > 1))
            return device;
    }
    return -1;
}

static rs_bottleneck blame_switch(const evidence *self, int device, uint32_t link) {
    const rs_platform *platform = self->machine->platform;
    int number = 0;
    rs_platform_locate_link(platform, link, &number);
    const rs_node *node = rs_platform_node(platform, number);
    rs_label name = rs_label_printf("node%d.pcie%d", number, node->devices[device].number);
    return make_verdict(self, "shared-pcie-switch", name.text, "%s and %s share the one %s uplink of the switch %s%s",
                        rs_format_count(count_below(node, device, RS_GPU), "GPU").text,
                        rs_format_count(count_below(node, device, RS_NIC), "NIC").text,
                        rs_format_rate(rs_platform_link(platform, link).bandwidth).text, name.text,
                        self->machine->stages ? ", and GPU data goes by way of host memory" : "");
}

static rs_bottleneck judge_fabric(const evidence *self, const char *name) {
    const rs_platform *platform = self->machine->platform;
    double oversubscription = rs_document_number(platform->document, "network.oversubscription");
    double busiest = self->census->kinds[RS_LINK_FABRIC].busiest.time;
    double half = (double)self->diagnosis->path.spent[self->cause] / 2;
    if (platform->network.background.share > 0 && (busiest < half || self->machine->behind_other_jobs > half))
        return make_verdict(self, "background", NULL, "other jobs' traffic slows some of the routes");
    if (rs_fabric_backpressure(self->machine->fabric).spreading > 0 && busiest < half)
        return make_verdict(self, "congestion", NULL,
                            "congestion spreads: messages wait behind others whose way is full");
    if (!name)
        return make_verdict(self, "bandwidth", NULL, "each message is held to the rate of a link that is not shared");
    if (oversubscription > 1)
        return make_verdict(self, "oversubscription", name,
                            "the tree is oversubscribed %g:1, and its uplinks are full, first %s", oversubscription,
                            name);
    return make_verdict(self, "congestion", name, "several routes share a cable between switches, most of all %s",
                        name);
}

/* Where nodes differ, the kind tells a reader more than the node's number does. */
static rs_label describe_place(const rs_platform *platform, uint32_t link) {
    int node = -1;
    if (platform->kind_count > 1) rs_platform_link_name(platform, link, &node);
    return node < 0 ? (rs_label){0} : rs_label_printf(", in the kind %s", rs_platform_kind(platform, node)->name);
}

/* The dead NIC whose traffic has moved to the NIC's cable @p link; else empty. NCCL spreads it over all the others.
 * Otherwise it moves to the node's next NIC, and where each rail is a network of its own, in the other nodes too. */
static rs_label find_dead_nic(const rs_machine *machine, uint32_t link) {
    if (machine->lost_nic.exists) return rs_label_printf("node%d.nic%d", machine->lost_nic.node, machine->lost_nic.nic);
    const rs_platform *platform = machine->platform;
    const rs_network *network = &platform->network;
    int port = network->detours ? network->topology->ends(network, link).port : -1;
    if (port < 0) return (rs_label){0};
    int own = port / network->rails, nics = rs_platform_node(platform, own)->count[RS_NIC];
    int before = (port % network->rails + nics - 1) % nics;
    for (int step = 0; step < (network->rail_design == RS_RAILS_ONLY ? platform->nodes : 1); step++) {
        int node = (own + step) % platform->nodes;
        if (!rs_port_is_up(network, node * network->rails + before))
            return rs_label_printf("node%d.nic%d", node, before);
    }
    return (rs_label){0};
}

/* The busiest link of @p kind is the culprit, and the verdict says what is special about it. */
static rs_bottleneck judge_links(const evidence *self, rs_link_kind kind) {
    enum { INCAST_OVER_MEAN = 3 };
    const rs_platform *platform = self->machine->platform;
    int used = self->census->kinds[kind].used;
    rs_link_use use = self->census->kinds[kind].busiest;
    if (used == 0 && kind == RS_LINK_FABRIC) return judge_fabric(self, NULL);
    if (used == 0 || kind == RS_LINK_MESSAGES) return judge_latency(self);
    g_autofree char *name = rs_platform_link_title(platform, use.link);
    rs_label rate = rs_format_rate(rs_platform_link(platform, use.link).bandwidth);
    double slowdown = rs_link_slowdown(self->machine, self->census, use.link);
    if (slowdown > 1)
        return make_verdict(self, "degraded-link", name, "%s is degraded to %s, %.3g times slower than its like", name,
                            rate.text, slowdown);
    rs_label dead = kind == RS_LINK_PORT ? find_dead_nic(self->machine, use.link) : (rs_label){0};
    if (dead.text[0])
        return make_verdict(self, "degraded-link", dead.text, "the cable of %s is dead, so %s has more to carry",
                            dead.text, name);
    int shared_switch = kind == RS_LINK_PCIE ? find_shared_switch(platform, use.link) : -1;
    if (shared_switch >= 0) return blame_switch(self, shared_switch, use.link);
    if ((kind == RS_LINK_PCIE || kind == RS_LINK_C2C) && self->machine->stages)
        return make_verdict(self, "staging", name, "GPU data goes by way of host memory, over %s at %s", name,
                            rate.text);
    if (kind == RS_LINK_FABRIC) return judge_fabric(self, name);
    if (kind == RS_LINK_PORT && g_str_has_suffix(name, " in") &&
        use.time * used >= INCAST_OVER_MEAN * self->census->kinds[kind].time)
        return make_verdict(self, "incast", name, "many nodes send to one, through %s at %s", name, rate.text);
    return make_verdict(self, "bandwidth", name, "%s carries %s at %s%s", name,
                        rs_format_amount(self->machine->carried[use.link]).text, rate.text,
                        describe_place(platform, use.link).text);
}

/* Compute is what the machine is for, so any other cause that takes a quarter of the time is named before it. */
static int cause_to_name(const rs_path *path) {
    rs_path rest = *path;
    rest.spent[RS_CAUSE_COMPUTE] = rest.spent[RS_CAUSE_KERNEL] = 0;
    int other = rs_main_cause(&rest);
    return rest.spent[other] > path->end / 4 ? other : rs_main_cause(path);
}

rs_bottleneck rs_find_bottleneck(const rs_machine *machine, const rs_profile *profile, const rs_link_census *census,
                                 const rs_diagnosis *diagnosis) {
    const rs_path *path = &diagnosis->path;
    if (path->end == 0) return (rs_bottleneck){.kind = "none", .verdict = g_strdup("nothing took any time")};
    int cause = cause_to_name(path);
    evidence self = {.machine = machine,
                     .profile = profile,
                     .census = census,
                     .diagnosis = diagnosis,
                     .cause = cause,
                     .percent = 100 * (double)path->spent[cause] / (double)path->end};
    switch (cause) {
    case RS_CAUSE_COMPUTE:
    case RS_CAUSE_KERNEL:
        return make_verdict(&self, "compute", NULL, "a faster network can save only part of the rest");
    case RS_CAUSE_LATE_RANK: return judge_lateness(&self);
    case RS_CAUSE_LATENCY: return judge_latency(&self);
    case RS_CAUSE_COPY:
    case RS_CAUSE_REDUCTION: return judge_cores(&self);
    case RS_CAUSE_CHANNEL:
        return make_verdict(&self, "channels", NULL, "their thread blocks move less than the links could");
    case RS_CAUSE_STORAGE: return make_verdict(&self, "storage", NULL, "the ranks wait for the file system");
    default: return judge_links(&self, rs_link_kind_of_cause(cause));
    }
}
