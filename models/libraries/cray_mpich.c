/* Where Cray MPICH departs from MPICH. Its source is closed, so the limits are read from the steps in ARCHER2's series
 * (version 8.1.9). The node-aware barrier, broadcast and reduce are assumed. */
#include "models/libraries/library.h"

static const rs_rule rules[] = {
    {RS_ALLREDUCE, RS_ANY_RANKS, {{513, &rs_node_aware}}, RS_AS_GIVEN, RS_SHARED_NODES},
    {RS_ALLREDUCE, RS_ANY_RANKS, {{2049, &rs_recursive_doubling}}, RS_AS_GIVEN, RS_ALWAYS},
    {RS_ALLREDUCE,
     RS_ANY_RANKS,
     {{4, &rs_recursive_doubling}, {RS_ANY_SIZE, &rs_rabenseifner}},
     RS_PER_RANK,
     RS_ALWAYS},

    {RS_ALLGATHER, 513, {{1025, &rs_node_aware}, {RS_ANY_SIZE, &rs_ring}}, RS_AS_GIVEN, RS_SHARED_NODES},
    {RS_ALLGATHER, RS_ANY_RANKS, {{4097, &rs_node_aware}, {RS_ANY_SIZE, &rs_ring}}, RS_AS_GIVEN, RS_SHARED_NODES},
    {RS_ALLTOALL, 1025, {{513, &rs_bruck}, {RS_ANY_SIZE, &rs_linear}}, RS_AS_GIVEN, RS_ALWAYS},
    {RS_ALLTOALL, RS_ANY_RANKS, {{257, &rs_bruck}, {RS_ANY_SIZE, &rs_linear}}, RS_AS_GIVEN, RS_ALWAYS},

    {RS_BARRIER, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_node_aware}}, RS_AS_GIVEN, RS_SHARED_NODES},
    {RS_BCAST, RS_ANY_RANKS, {{12289, &rs_node_aware}}, RS_AS_GIVEN, RS_SHARED_NODES},
    {RS_REDUCE, RS_ANY_RANKS, {{2049, &rs_node_aware}}, RS_AS_GIVEN, RS_SHARED_NODES},
    {0},
};

const rs_library rs_cray_mpich = {.name = "cray-mpich",
                                  .title = "Cray MPICH",
                                  .api = RS_API_MPI,
                                  .algorithms = rs_mpi_algorithms,
                                  .rules = rules,
                                  .skips_empty = RS_MPICH_SKIPS_EMPTY,
                                  .parent = &rs_mpich,
                                  .costs = rs_mpi_costs};
