/* Where Intel MPI departs from MPICH. Its source is closed, so the limits for allgather and all-to-all are read from
 * the steps in Athena's series (version 2018.2). The other node-aware choices are assumed. */
#include "models/libraries/library.h"

static const rs_rule rules[] = {
    {RS_ALLGATHER, RS_ANY_RANKS, {{RS_KIB(8), &rs_node_aware}}, RS_AS_GIVEN, RS_SEVERAL_SHARED_NODES},
    {RS_ALLTOALL, RS_ANY_RANKS, {{129, &rs_bruck}, {RS_ANY_SIZE, &rs_linear}}, RS_AS_GIVEN, RS_ALWAYS},

    {RS_BARRIER, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_node_aware}}, RS_AS_GIVEN, RS_SEVERAL_SHARED_NODES},
    {RS_BCAST, RS_ANY_RANKS, {{12289, &rs_node_aware}}, RS_AS_GIVEN, RS_SEVERAL_SHARED_NODES},
    {RS_REDUCE, RS_ANY_RANKS, {{2049, &rs_node_aware}}, RS_AS_GIVEN, RS_SEVERAL_SHARED_NODES},
    {RS_ALLREDUCE, RS_ANY_RANKS, {{2049, &rs_node_aware}}, RS_AS_GIVEN, RS_SEVERAL_SHARED_NODES},
    {0},
};

const rs_library rs_intel_mpi = {.name = "intel-mpi",
                                 .title = "Intel MPI",
                                 .api = RS_API_MPI,
                                 .algorithms = rs_mpi_algorithms,
                                 .rules = rules,
                                 .skips_empty = RS_MPICH_SKIPS_EMPTY,
                                 .parent = &rs_mpich,
                                 .costs = rs_mpi_costs};
