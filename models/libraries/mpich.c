/* MPICH's choices, after its generic rules (pmodels/mpich, maint/tuning/coll/mpir/generic.json at 0f75f277f7), without
 * their node-aware branches. */
#include "models/libraries/library.h"

static const rs_rule rules[] = {
    {RS_SENDRECV, RS_ANY_RANKS, RS_ANY_SIZE, &rs_ring, RS_AS_GIVEN, false},
    {RS_BARRIER, RS_ANY_RANKS, RS_ANY_SIZE, &rs_bruck, RS_AS_GIVEN, false},

    {RS_BCAST, 8, RS_ANY_SIZE, &rs_binomial, RS_AS_GIVEN, false},
    {RS_BCAST, RS_ANY_RANKS, 12289, &rs_binomial, RS_AS_GIVEN, false},
    {RS_BCAST, RS_ANY_RANKS, 65537, &rs_scatter_doubling, RS_PER_RANK, true},
    {RS_BCAST, RS_ANY_RANKS, RS_ANY_SIZE, &rs_scatter_ring, RS_AS_GIVEN, false},

    {RS_SCATTER, RS_ANY_RANKS, RS_ANY_SIZE, &rs_binomial, RS_AS_GIVEN, false},
    {RS_GATHER, RS_ANY_RANKS, RS_ANY_SIZE, &rs_binomial, RS_AS_GIVEN, false},

    {RS_ALLGATHER, RS_ANY_RANKS, 512 << 10, &rs_recursive_doubling, RS_IN_TOTAL, true},
    {RS_ALLGATHER, RS_ANY_RANKS, 80 << 10, &rs_bruck, RS_IN_TOTAL, false},
    {RS_ALLGATHER, RS_ANY_RANKS, RS_ANY_SIZE, &rs_ring, RS_AS_GIVEN, false},

    {RS_ALLTOALL, 8, 32769, &rs_scattered, RS_AS_GIVEN, false},
    {RS_ALLTOALL, RS_ANY_RANKS, 257, &rs_bruck, RS_AS_GIVEN, false},
    {RS_ALLTOALL, RS_ANY_RANKS, 32769, &rs_scattered, RS_AS_GIVEN, false},
    {RS_ALLTOALL, RS_ANY_RANKS, RS_ANY_SIZE, &rs_pairwise, RS_AS_GIVEN, false},

    /* Halving needs an element for each member; an element is taken to be 8 bytes. */
    {RS_REDUCE, RS_ANY_RANKS, 2049, &rs_binomial, RS_AS_GIVEN, false},
    {RS_REDUCE, RS_ANY_RANKS, 8, &rs_binomial, RS_PER_RANK, false},
    {RS_REDUCE, RS_ANY_RANKS, RS_ANY_SIZE, &rs_rabenseifner, RS_AS_GIVEN, false},
    {RS_ALLREDUCE, RS_ANY_RANKS, 9, &rs_recursive_doubling, RS_AS_GIVEN, false},
    {RS_ALLREDUCE, RS_ANY_RANKS, 8, &rs_recursive_doubling, RS_PER_RANK, false},
    {RS_ALLREDUCE, RS_ANY_RANKS, RS_ANY_SIZE, &rs_rabenseifner, RS_AS_GIVEN, false},

    {RS_REDUCE_SCATTER, RS_ANY_RANKS, 512 << 10, &rs_recursive_halving, RS_IN_TOTAL, false},
    {RS_REDUCE_SCATTER, RS_ANY_RANKS, RS_ANY_SIZE, &rs_pairwise, RS_AS_GIVEN, false},
    {RS_SCAN, RS_ANY_RANKS, RS_ANY_SIZE, &rs_recursive_doubling, RS_AS_GIVEN, false},
    {RS_EXSCAN, RS_ANY_RANKS, RS_ANY_SIZE, &rs_recursive_doubling, RS_AS_GIVEN, false},
    {0},
};

const rs_library rs_mpich = {"mpich", "MPICH", RS_API_MPI, false, rs_mpi_algorithms, rules, rs_mpi_costs, 0};
