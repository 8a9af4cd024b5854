/* NVSHMEM. Inside a node its threads load and store; between nodes they go through a proxy thread on the CPU, or drive
 * the NIC themselves (IBGDA). It reduces in the NVSwitches where it can; its other choices of algorithm are assumed. */
#include "models/collectives/algorithms/algorithms.h"
#include "models/collectives/nccl/algorithms.h"
#include "models/collectives/nccl/selection.h"
#include "models/libraries/definition.h"
#include "models/transport/transport.h"

enum { LACKS = RS_FOR(RS_SCATTER) | RS_FOR(RS_GATHER) | RS_FOR(RS_REDUCE) | RS_FOR(RS_SCAN) | RS_FOR(RS_EXSCAN) };

/* In each table, the first row that applies and whose algorithm can do the call is chosen; see rules.h. */
/* clang-format off */
static const rs_rule sendrecv_rules[] = {
  /* condition  ranks below   bytes below  measured     algorithm */
    {RS_ALWAYS, RS_ANY_RANKS, RS_ANY_SIZE, RS_AS_GIVEN, &rs_ring},
    {0},
};

static const rs_rule barrier_rules[] = {
  /* condition  ranks below   bytes below  measured     algorithm */
    {RS_ALWAYS, RS_ANY_RANKS, RS_ANY_SIZE, RS_AS_GIVEN, &rs_bruck},
    {0},
};

static const rs_rule bcast_rules[] = {
  /* condition  ranks below   bytes below  measured     algorithm */
    {RS_ALWAYS, RS_ANY_RANKS, RS_KIB(64),  RS_AS_GIVEN, &rs_knomial},
    {RS_ALWAYS, RS_ANY_RANKS, RS_ANY_SIZE, RS_AS_GIVEN, &rs_scatter_ring},
    {0},
};

static const rs_rule allgather_rules[] = {
  /* condition  ranks below   bytes below  measured     algorithm */
    {RS_ALWAYS, RS_ANY_RANKS, RS_KIB(64),  RS_AS_GIVEN, &rs_bruck},
    {RS_ALWAYS, RS_ANY_RANKS, RS_ANY_SIZE, RS_AS_GIVEN, &rs_ring},
    {0},
};

static const rs_rule alltoall_rules[] = {
  /* condition  ranks below   bytes below  measured     algorithm */
    {RS_ALWAYS, RS_ANY_RANKS, RS_ANY_SIZE, RS_AS_GIVEN, &rs_scattered},
    {0},
};

static const rs_rule allreduce_rules[] = {
  /* condition  ranks below   bytes below  measured     algorithm */
    {RS_ALWAYS, RS_ANY_RANKS, RS_KIB(64),  RS_AS_GIVEN, &rs_recursive_doubling},
    {RS_ALWAYS, RS_ANY_RANKS, RS_ANY_SIZE, RS_AS_GIVEN, &rs_rabenseifner},
    {0},
};

static const rs_rule reduce_scatter_rules[] = {
  /* condition  ranks below   bytes below  measured     algorithm */
    {RS_ALWAYS, RS_ANY_RANKS, RS_ANY_SIZE, RS_AS_GIVEN, &rs_recursive_halving},
    {0},
};
/* clang-format on */

static const rs_rule *const rules[RS_COLLECTIVE_KINDS] = {
    [RS_SENDRECV] = sendrecv_rules,
    [RS_BARRIER] = barrier_rules,
    [RS_BCAST] = bcast_rules,
    [RS_ALLGATHER] = allgather_rules,
    [RS_ALLTOALL] = alltoall_rules,
    [RS_ALLREDUCE] = allreduce_rules,
    [RS_REDUCE_SCATTER] = reduce_scatter_rules,
};

/* One thread block runs a collective. It copies to the peers that it can reach itself, one after another. For each of
 * the others it posts a put and a signal, and an all-to-all then waits until those are complete (coll/alltoall.cuh). */
static const rs_transport *find_transport(rs_machine *machine, const rs_endpoints *ends, uint64_t bytes,
                                          int connection) {
    const rs_costs *costs = &machine->costs[ends->api];
    rs_transport *transport = machine->transport;
    rs_endpoints direct = *ends;
    direct.is_direct = true;
    rs_transport_find(machine, direct, bytes, connection);
    bool is_of_collective = ends->communicator_size > 0, is_of_alltoall = ends->peers > 1;
    if (!is_of_collective || bytes == 0) return transport;
    double each_byte = transport->between_nodes ? 2 * (double)costs->proxy_time / (double)bytes
                                                : (double)RS_SECOND / costs->block_rate;
    if (each_byte > 0)
        rs_transport_add_core(machine, ends->from, each_byte,
                              transport->between_nodes ? RS_CAUSE_OF_LINK(RS_LINK_MESSAGES) : RS_CAUSE_CHANNEL);
    if (transport->between_nodes && is_of_alltoall)
        transport->latency += costs->put_overhead[RS_INTER_NODE] + rs_transport_delay(transport, costs, 0);
    return transport;
}

static rs_costs costs_by(const rs_document *document, bool ibgda) {
    rs_time local = rs_document_duration(document, "nvshmem.local_hop");
    rs_time network = rs_document_duration(document, ibgda ? "nvshmem.ibgda_hop" : "nvshmem.proxy_hop");
    return (rs_costs){.launch = rs_document_duration(document, "nvshmem.launch"),
                      .eager_limit = {[RS_INTRA_NODE] = UINT64_MAX, [RS_INTER_NODE] = UINT64_MAX},
                      .put_overhead = {[RS_INTER_NODE] = rs_document_duration(document, "nvshmem.network_put")},
                      .get_overhead = {[RS_INTRA_NODE] = rs_document_duration(document, "nvshmem.local_get")},
                      .rails = 1,
                      .keeps_nvlink_in_node = !rs_document_flag(document, "nvshmem.mnnvl"),
                      .staging_chunk = rs_document_size(document, "mpi.staging_chunk"),
                      .short_hop_overhead = {[RS_INTRA_NODE] = local, [RS_INTER_NODE] = network},
                      .long_hop_overhead = {[RS_INTRA_NODE] = local, [RS_INTER_NODE] = network},
                      .proxy_time = ibgda ? 0 : rs_document_duration(document, "nvshmem.proxy_time"),
                      .block_rate = rs_document_rate(document, "nvshmem.block_rate"),
                      .find_transport = find_transport};
}

static rs_costs usual_costs(const rs_document *document) {
    return costs_by(document, rs_document_is(document, "nvshmem.transport", "ibgda"));
}

static rs_costs ibgda_costs(const rs_document *document) {
    return costs_by(document, true);
}

/* The most thread blocks of a reduction in the NVSwitches, and the fewest bytes that are worth a block. */
enum { REDUCING_BLOCKS = 16, BYTES_A_BLOCK = 16 << 10 };

static const rs_algorithm *tune(rs_machine *machine, const rs_op *member, rs_pipeline *pipeline) {
    if (member->spec.collective_kind != RS_ALLREDUCE || machine->options.forced[member->spec.api][RS_ALLREDUCE] ||
        rs_nccl_communicator_of(machine, member)->layout->nodes > 1 || rs_nccl_obstacle(machine, member, &rs_nccl_nvls))
        return NULL;
    const rs_costs *costs = &machine->costs[member->spec.api];
    double bytes = (double)MAX(member->spec.bytes, 1), blocks = CLAMP(floor(bytes / BYTES_A_BLOCK), 1, REDUCING_BLOCKS);
    double slices = ceil(bytes / blocks / BYTES_A_BLOCK);
    double rate = rs_document_rate(machine->document, "nvshmem.block_rate");
    *pipeline = (rs_pipeline){.channels = rs_channels_for(machine, member, &rs_nccl_nvls),
                              .channel_count = (int)blocks,
                              .blocks = (int)blocks,
                              .slice = bytes / blocks / slices,
                              .slices = (int64_t)slices,
                              .launch = costs->launch,
                              .hop_overhead = {[RS_INTRA_NODE] = costs->short_hop_overhead[RS_INTRA_NODE]},
                              .hop_copy = {[RS_INTRA_NODE] = 2 * rs_time_to_move(bytes / blocks / slices, rate)},
                              .cap = rate};
    return &rs_nccl_nvls;
}

const rs_library rs_nvshmem = {.name = "nvshmem",
                               .title = "NVSHMEM",
                               .api = RS_API_NVSHMEM,
                               .on_gpus = true,
                               .algorithms = rs_mpi_algorithms,
                               .rules = rules,
                               .costs = usual_costs,
                               .lacks = LACKS,
                               .tune = tune};
const rs_library rs_nvshmem_ibgda = {.name = "nvshmem",
                                     .title = "NVSHMEM over IBGDA",
                                     .api = RS_API_NVSHMEM_IBGDA,
                                     .on_gpus = true,
                                     .algorithms = rs_mpi_algorithms,
                                     .rules = rules,
                                     .costs = ibgda_costs,
                                     .lacks = LACKS,
                                     .tune = tune};
