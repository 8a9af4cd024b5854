/* MPICH's choices, after its generic rules (pmodels/mpich, maint/tuning/coll/mpir/generic.json at 0f75f277f7), without
 * their node-aware branches, which its derivatives have. */
#include "models/libraries/library.h"

static const rs_rule rules[] = {
    {RS_SENDRECV, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_ring}}, RS_AS_GIVEN, RS_ALWAYS},
    {RS_BARRIER, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_bruck}}, RS_AS_GIVEN, RS_ALWAYS},
    {RS_SCATTER, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_binomial}}, RS_AS_GIVEN, RS_ALWAYS},
    {RS_GATHER, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_binomial}}, RS_AS_GIVEN, RS_ALWAYS},

    {RS_BCAST, 8, {{RS_ANY_SIZE, &rs_binomial}}, RS_AS_GIVEN, RS_ALWAYS},
    {RS_BCAST, RS_ANY_RANKS, {{12289, &rs_binomial}}, RS_AS_GIVEN, RS_ALWAYS},
    {RS_BCAST, RS_ANY_RANKS, {{65537, &rs_scatter_doubling}}, RS_PER_RANK, RS_POWER_OF_TWO},
    {RS_BCAST, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_scatter_ring}}, RS_AS_GIVEN, RS_ALWAYS},

    {RS_ALLGATHER, RS_ANY_RANKS, {{RS_KIB(512), &rs_recursive_doubling}}, RS_IN_TOTAL, RS_POWER_OF_TWO},
    {RS_ALLGATHER, RS_ANY_RANKS, {{RS_KIB(80), &rs_bruck}, {RS_ANY_SIZE, &rs_ring}}, RS_IN_TOTAL, RS_ALWAYS},

    {RS_ALLTOALL, 8, {{32769, &rs_scattered}}, RS_AS_GIVEN, RS_ALWAYS},
    {RS_ALLTOALL,
     RS_ANY_RANKS,
     {{257, &rs_bruck}, {32769, &rs_scattered}, {RS_ANY_SIZE, &rs_pairwise}},
     RS_AS_GIVEN,
     RS_ALWAYS},

    {RS_REDUCE, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_binomial}}, RS_AS_GIVEN, RS_USER_DEFINED},
    {RS_ALLREDUCE, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_recursive_doubling}}, RS_AS_GIVEN, RS_USER_DEFINED},
    {RS_REDUCE_SCATTER, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_recursive_halving}}, RS_AS_GIVEN, RS_NONCOMMUTATIVE},

    /* Halving needs an element for each member; an element is taken to be 8 bytes. */
    {RS_REDUCE, RS_ANY_RANKS, {{2049, &rs_binomial}}, RS_AS_GIVEN, RS_ALWAYS},
    {RS_REDUCE, RS_ANY_RANKS, {{8, &rs_binomial}, {RS_ANY_SIZE, &rs_rabenseifner}}, RS_PER_RANK, RS_ALWAYS},
    {RS_ALLREDUCE, RS_ANY_RANKS, {{9, &rs_recursive_doubling}}, RS_AS_GIVEN, RS_ALWAYS},
    {RS_ALLREDUCE,
     RS_ANY_RANKS,
     {{8, &rs_recursive_doubling}, {RS_ANY_SIZE, &rs_rabenseifner}},
     RS_PER_RANK,
     RS_ALWAYS},

    {RS_REDUCE_SCATTER,
     RS_ANY_RANKS,
     {{RS_KIB(512), &rs_recursive_halving}, {RS_ANY_SIZE, &rs_pairwise}},
     RS_IN_TOTAL,
     RS_ALWAYS},
    {RS_SCAN, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_recursive_doubling}}, RS_AS_GIVEN, RS_ALWAYS},
    {RS_EXSCAN, RS_ANY_RANKS, {{RS_ANY_SIZE, &rs_recursive_doubling}}, RS_AS_GIVEN, RS_ALWAYS},
    {0},
};

const rs_library rs_mpich = {.name = "mpich",
                             .title = "MPICH",
                             .api = RS_API_MPI,
                             .algorithms = rs_mpi_algorithms,
                             .rules = rules,
                             .skips_empty = RS_MPICH_SKIPS_EMPTY,
                             .costs = rs_mpi_costs};
