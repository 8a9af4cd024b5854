#include "models/collectives/algorithms/algorithms.h"

const rs_algorithm *const rs_mpi_algorithms[] = {
    &rs_linear,
    &rs_chain,
    &rs_binomial,
    &rs_knomial,
    &rs_tree,
    &rs_ring,
    &rs_recursive_doubling,
    &rs_recursive_halving,
    &rs_rabenseifner,
    &rs_bruck,
    &rs_pairwise,
    &rs_scattered,
    &rs_neighbor_exchange,
    &rs_scatter_ring,
    &rs_scatter_doubling,
    &rs_node_aware,
    &rs_multi_leader,
    NULL,
};
