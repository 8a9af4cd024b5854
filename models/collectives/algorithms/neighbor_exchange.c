/* The neighbour-exchange allgather of Chen, Zhang, Zhang and Yuan ("Performance Evaluation of Allgather Algorithms on
 * Terascale Linux Cluster with Fast Ethernet", HPC Asia 2005), which Open MPI has in coll_base_allgather.c.
 *
 * In the first round, even positions swap their own block with the next position. After that, each member turns to its
 * left and its right neighbour in turn, and passes on the two blocks that came last. It moves the same bytes as a ring
 * in half the rounds. It needs an even number of members, so here an odd one is folded away first.
 *
 *     p/2 alpha + (p-1) n beta */
#include "models/collectives/algorithms/fold.h"

static int rounds(const rs_phase *phase) {
    return phase->ranks.size / 2;
}

static void swap_pairs(const rs_phase *phase, int index, rs_round *round) {
    int me = phase->ranks.me, direction = (me + index) % 2 ? -1 : 1;
    int pair = me / 2 - direction * (index / 2);
    rs_round_send(round, phase, me + direction,
                  index ? rs_phase_parts(phase, 2 * pair, 2) : rs_phase_parts(phase, me, 1));
    round->receives++;
}

static void make_plan(rs_plan *plan) {
    static const rs_pattern neighbours = {.rounds = rounds, .round = swap_pairs, .period = 2, .symmetry = RS_BY_SHIFT};
    rs_rank_set all = rs_plan_ranks(plan);
    int even_size = MAX(all.size - all.size % 2, 1);
    rs_plan_add(plan, &neighbours, rs_plan_fold(plan, all, even_size, RS_REPLACE), RS_REPLACE);
    rs_plan_unfold(plan, all, even_size);
}

static const rs_textbook_cost costs[] = {
    {.kinds = RS_FOR(RS_ALLGATHER), .alpha = "p/2", .beta = "(p-1)"},
};

const rs_algorithm rs_neighbor_exchange = {
    .name = "neighbor-exchange",
    .kinds = RS_FOR(RS_ALLGATHER),
    .uneven_kinds = RS_FOR(RS_ALLGATHER),
    .plan = make_plan,
    .idea = "Each rank swaps the two newest blocks with its left and its right neighbour in turn.",
    .costs = costs,
};
