/* NCCL's protocols, and the choice of algorithm, protocol, channels and slices. The figures are NCCL 2.27.7's
 * (include/device.h, init.cc, enqueue.cc). */
#include "models/nccl/pipeline.h"
#include "models/nccl/wishes.h"
#include "platforms/input.h"

enum { SLOTS = 8 };

typedef struct protocol {
    const char *name, *key;
    double payload;     /* the share of the wire that is data rather than flags */
    double slot, chunk; /* bytes on the wire: one of a connection's slots, and the most that one step of a ring moves */
    int slices_per_chunk; /* a step's chunk is passed on in this many pieces */
    int ring_window; /* LL needs no handshake; the others have one chunk in flight, so the slowest hop sets the pace */
    int bytes_per_channel; /* with less than this for each, channels are dropped */
} protocol;

static const protocol protocols[] = {
    {"LL", "ll", 4.0 / 8, 64 << 10, 64 << 10, 1, SLOTS, 512 * 8},
    {"LL128", "ll128", 120.0 / 128, 600 << 10, 600 << 10, 8, 8, 640 * 8},
    {"Simple", "simple", 1, 512 << 10, 2 << 20, 2, 2, 512 * 64},
};
static const protocol *const ll = &protocols[0], *const ll128 = &protocols[1];

static rs_time protocol_time(const rs_document *document, const protocol *self, const char *key) {
    return rs_document_duration(document, rs_label_printf("nccl.%s.%s", self->key, key).text);
}

static bool is_usual(const rs_platform *platform, const protocol *self) {
    const char *forced = rs_document_text(platform->document, "nccl.protocol");
    int found = rs_find_word(forced, (const char *[]){self->key, "auto", NULL});
    /* LL128 counts on NVLink to keep 128-byte stores whole. */
    rs_node_route unused;
    bool nvlink = platform->node.count[RS_GPU] > 1 && rs_node_nvlink_route(&platform->node, 0, 1, &unused);
    return found == 0 || (found == 1 && (self != ll128 || nvlink));
}

static int count_channels(const rs_channels *channels, const protocol *self, double bytes) {
    int most = rs_document_int(channels->machine->platform->document, "nccl.channels");
    /* Every NIC gets as many as the others, in pairs. */
    int set = 2 * rs_channels_nics(channels, 0);
    if (channels->layout->nodes > 1 && most > set) most -= most % set;
    double each = self->bytes_per_channel * (channels->closed && self == ll ? (double)channels->group->size : 1);
    return (int)CLAMP(floor(bytes / each), 1, most);
}

/* A ring moves one piece for each member, in as many loops as the piece has chunks. */
static void slice_ring(rs_pipeline *pipeline, const protocol *self, double wire_bytes) {
    int size = pipeline->channels->group->size, steps = (size - 1) * (pipeline->channels->kind == RS_ALLREDUCE ? 2 : 1);
    double piece = wire_bytes / size, loops = ceil(piece / self->chunk);
    pipeline->lead = self->slices_per_chunk;
    pipeline->window = self->ring_window;
    pipeline->slice = piece / loops / self->slices_per_chunk;
    pipeline->slices = (int64_t)loops * steps * self->slices_per_chunk;
}

/* Slices shrink, down to a sixteenth of a slot, until there are enough to keep a deep tree or chain busy. */
static void slice_chain(rs_pipeline *pipeline, const protocol *self, double wire_bytes) {
    const rs_layout *layout = pipeline->channels->layout;
    int depth = pipeline->channels->kind == RS_ALLREDUCE ? rs_layout_seats(layout, 0) + rs_log2_up(layout->nodes)
                                                         : pipeline->channels->group->size;
    double slice = self->slot;
    while (slice > self->slot / 16 && wire_bytes < slice * depth * SLOTS) slice /= 2;
    pipeline->window = SLOTS;
    pipeline->slices = (int64_t)ceil(wire_bytes / slice);
    pipeline->slice = wire_bytes / (double)pipeline->slices;
}

static rs_pipeline shape(rs_channels *channels, const protocol *self, double bytes) {
    const rs_document *document = channels->machine->platform->document;
    rs_pipeline pipeline = {
        .channels = channels,
        .channel_count = count_channels(channels, self, bytes),
        .protocol = self->name,
        .launch = protocol_time(document, self, "launch"),
        .hop_overhead = {protocol_time(document, self, "local_hop"), protocol_time(document, self, "network_hop")},
        .cap = rs_document_rate(document, "nccl.channel_rate"),
    };
    (channels->closed ? slice_ring : slice_chain)(&pipeline, self, bytes / pipeline.channel_count / self->payload);
    return pipeline;
}

/* @return the algorithms to try; none if the program's wishes cannot be met. */
static GPtrArray *allowed_algorithms(const rs_machine *machine, const rs_op *member, GError **error) {
    static const char *const names[] = {"Ring", "Tree",     "CollnetDirect", "CollnetChain",
                                        "NVLS", "NVLSTree", "PAT",           NULL};
    rs_collective_kind kind = member->collective_kind;
    const rs_algorithm *forced = machine->options.forced[member->api][kind];
    const char *wish = forced ? NULL : member->group->algorithms;
    GPtrArray *algorithms = rs_library_algorithms(machine->libraries[member->api], kind);
    unsigned allowed = 0;
    if (!rs_nccl_allowed(wish, kind, names, &allowed, error)) allowed = 0;
    /* The collectives that have no tree fall back on the ring, as they do in NCCL. */
    if (algorithms->len == 1 && allowed) return algorithms;
    for (guint i = algorithms->len; i-- > 0;) {
        const rs_algorithm *each = algorithms->pdata[i];
        if (forced ? each != forced : !(allowed >> rs_find_word(each->name, names) & 1))
            g_ptr_array_remove_index(algorithms, i);
    }
    if (algorithms->len == 0 && !*error) rs_refuse(error, "ranksim models only Ring and Tree; allow one of those");
    if (*error) g_prefix_error(error, "NCCL_ALGO is \"%s\": ", wish);
    return algorithms;
}

/* A bit for each of protocols. */
static unsigned allowed_protocols(const rs_machine *machine, const rs_op *member, GError **error) {
    const char *names[G_N_ELEMENTS(protocols) + 1] = {NULL}, *wish = member->group->protocols;
    unsigned usual = 0, allowed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++) {
        names[i] = protocols[i].name;
        usual |= (unsigned)is_usual(machine->platform, &protocols[i]) << i;
    }
    if (!wish) return usual;
    if (rs_nccl_allowed(wish, member->collective_kind, names, &allowed, error) &&
        allowed % (1U << G_N_ELEMENTS(protocols)) == 0)
        rs_refuse(error, "that leaves no protocol; allow LL, LL128 or Simple");
    if (*error) g_prefix_error(error, "NCCL_PROTO is \"%s\": ", wish);
    return (int)allowed < 0 && allowed & usual ? allowed & usual : allowed; /* an exclusion enables nothing */
}

rs_pipeline rs_pipeline_choose(rs_machine *machine, const rs_op *member) {
    rs_collective_kind kind = member->collective_kind;
    double bytes = (double)MAX(member->bytes, 1) * (rs_collective_has_blocks(kind) ? member->group->size : 1);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) algorithms = allowed_algorithms(machine, member, &error);
    unsigned allowed = error ? 0 : allowed_protocols(machine, member, &error);
    rs_pipeline best = {0};
    if (error) {
        rs_engine_fail(machine->engine, RS_EXIT_BAD_INPUT, "%s: %s", member->label, error->message);
        return best;
    }
    rs_time least = RS_NEVER;
    for (guint i = 0; i < algorithms->len; i++) {
        rs_channels *channels = rs_channels_for(machine, member, algorithms->pdata[i]);
        for (const protocol *each = protocols; each < protocols + G_N_ELEMENTS(protocols); each++) {
            if (!(allowed >> (each - protocols) & 1)) continue;
            rs_pipeline candidate = shape(channels, each, bytes);
            double slice_time = candidate.slice * (double)RS_SECOND / rs_pipeline_idle_rate(&candidate);
            rs_time time = candidate.launch + rs_pipeline_duration(&candidate, slice_time);
            if (time < least) best = candidate;
            least = MIN(least, time);
        }
    }
    return best;
}
