/* NVSHMEM. Inside a node its threads load and store; between nodes they go through a proxy thread on the CPU, or drive
 * the NIC themselves (IBGDA). Its choices among the collective algorithms are assumed. */
#include "models/libraries/library.h"
#include "platforms/input.h"

enum { LACKS = RS_FOR(RS_SCATTER) | RS_FOR(RS_GATHER) | RS_FOR(RS_REDUCE) | RS_FOR(RS_SCAN) | RS_FOR(RS_EXSCAN) };

static const rs_rule rules[] = {
    {RS_SENDRECV, RS_ANY_RANKS, RS_ANY_SIZE, &rs_ring, RS_AS_GIVEN, false},
    {RS_BARRIER, RS_ANY_RANKS, RS_ANY_SIZE, &rs_bruck, RS_AS_GIVEN, false},
    {RS_BCAST, RS_ANY_RANKS, 64 << 10, &rs_knomial, RS_AS_GIVEN, false},
    {RS_BCAST, RS_ANY_RANKS, RS_ANY_SIZE, &rs_scatter_ring, RS_AS_GIVEN, false},
    {RS_ALLGATHER, RS_ANY_RANKS, 64 << 10, &rs_bruck, RS_AS_GIVEN, false},
    {RS_ALLGATHER, RS_ANY_RANKS, RS_ANY_SIZE, &rs_ring, RS_AS_GIVEN, false},
    {RS_ALLTOALL, RS_ANY_RANKS, RS_ANY_SIZE, &rs_scattered, RS_AS_GIVEN, false},
    {RS_ALLREDUCE, RS_ANY_RANKS, 64 << 10, &rs_recursive_doubling, RS_AS_GIVEN, false},
    {RS_ALLREDUCE, RS_ANY_RANKS, RS_ANY_SIZE, &rs_rabenseifner, RS_AS_GIVEN, false},
    {RS_REDUCE_SCATTER, RS_ANY_RANKS, RS_ANY_SIZE, &rs_recursive_halving, RS_AS_GIVEN, false},
    {0},
};

static rs_costs costs_by(const rs_document *document, bool ibgda) {
    rs_time local = rs_document_duration(document, "nvshmem.local_hop");
    rs_time network = rs_document_duration(document, ibgda ? "nvshmem.ibgda_hop" : "nvshmem.proxy_hop");
    return (rs_costs){.eager_limit = UINT64_MAX,
                      .shared_memory_eager_limit = UINT64_MAX,
                      .rails = 1,
                      .staging_chunk = rs_document_size(document, "mpi.staging_chunk"),
                      .hop_overhead = {{local, network}, {local, network}},
                      .proxy_time = ibgda ? 0 : rs_document_duration(document, "nvshmem.proxy_time")};
}

static rs_costs usual_costs(const rs_document *document) {
    const char *transport = rs_document_text(document, "nvshmem.transport");
    return costs_by(document, rs_find_word(transport, (const char *[]){"ibgda", NULL}) == 0);
}

static rs_costs ibgda_costs(const rs_document *document) {
    return costs_by(document, true);
}

const rs_library rs_nvshmem = {"nvshmem",         "NVSHMEM", RS_API_NVSHMEM, true,
                               rs_mpi_algorithms, rules,     usual_costs,    LACKS};
const rs_library rs_nvshmem_ibgda = {
    "nvshmem", "NVSHMEM over IBGDA", RS_API_NVSHMEM_IBGDA, true, rs_mpi_algorithms, rules, ibgda_costs, LACKS};
