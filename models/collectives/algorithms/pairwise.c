#include "models/collectives/algorithms/pairwise.h"

/* The phase's width is the batch. */
static int rounds(const rs_phase *phase) {
    return (phase->ranks.size - 1 + phase->width - 1) / phase->width;
}

static void send_batch(const rs_phase *phase, int index, rs_round *round) {
    int first = 1 + index * phase->width, end = MIN(first + phase->width, phase->ranks.size);
    for (int distance = first; distance < end; distance++) {
        int to = phase->ranks.me + distance;
        rs_round_send(round, phase, to,
                      phase->action == RS_COMBINE ? rs_phase_parts(phase, to, 1)
                                                  : (rs_units){.first = (uint64_t)distance, .count = 1});
        rs_round_receive(round, phase, (rs_units){.first = (uint64_t)distance, .count = 1});
    }
}

void rs_plan_direct(rs_plan *plan, int batch) {
    static const rs_pattern direct = {.rounds = rounds, .round = send_batch, .symmetry = RS_BY_SHIFT, .sweeps = true};
    rs_action action = plan->call->kind == RS_REDUCE_SCATTER ? RS_COMBINE : RS_REPLACE;
    rs_phase *phase = rs_plan_add(plan, &direct, rs_plan_ranks(plan), action);
    phase->width = batch;
    phase->may_skip_empty = plan->call->uneven && action == RS_REPLACE;
}

static void plan_pairwise(rs_plan *plan) {
    rs_plan_direct(plan, 1);
}

static void plan_scattered(rs_plan *plan) {
    rs_plan_direct(plan, 32); /* MPICH's batch */
}

static const rs_textbook_cost pairwise_costs[] = {
    {.kinds = RS_FOR(RS_ALLTOALL), .alpha = "(p-1)", .beta = "(p-1)"},
    {.kinds = RS_FOR(RS_REDUCE_SCATTER), .alpha = "(p-1)", .beta = "(p-1)", .gamma = "(p-1)"},
};

const rs_algorithm rs_pairwise = {
    .name = "pairwise",
    .kinds = RS_FOR(RS_ALLTOALL) | RS_FOR(RS_REDUCE_SCATTER),
    .uneven_kinds = RS_FOR(RS_ALLTOALL) | RS_FOR(RS_REDUCE_SCATTER),
    .plan = plan_pairwise,
    .idea = "In step i, each rank sends one block straight to the rank i places on.",
    .costs = pairwise_costs,
};

static const rs_textbook_cost scattered_costs[] = {
    {.kinds = RS_FOR(RS_ALLTOALL), .alpha = "ceil((p-1)/32)", .beta = "(p-1)"},
};

const rs_algorithm rs_scattered = {
    .name = "scattered",
    .kinds = RS_FOR(RS_ALLTOALL),
    .uneven_kinds = RS_FOR(RS_ALLTOALL),
    .plan = plan_scattered,
    .idea = "Each rank sends its blocks straight to their ranks, 32 at a time.",
    .costs = scattered_costs,
};
