#include "models/collectives/algorithms/bruck.h"

static int rounds(const rs_phase *phase) {
    return rs_log2_up(phase->ranks.size);
}

static void allgather_round(const rs_phase *phase, int index, rs_round *round) {
    int me = phase->ranks.me, distance = 1 << index;
    rs_round_send(round, phase, me - distance, rs_phase_parts(phase, me, MIN(distance, phase->ranks.size - distance)));
    round->receives++;
}

/* A block covers its distance one bit at a time. */
static void alltoall_round(const rs_phase *phase, int index, rs_round *round) {
    rs_round_send(round, phase, phase->ranks.me + (1 << index),
                  (rs_units){.count = phase->units.count, .mask = UINT64_C(1) << index});
    round->receives++;
}

void rs_plan_bruck_allgather(rs_plan *plan, rs_rank_set ranks) {
    static const rs_pattern allgather = {.rounds = rounds, .round = allgather_round, .symmetry = RS_BY_SHIFT};
    rs_plan_add(plan, &allgather, ranks, RS_REPLACE);
}

static void make_plan(rs_plan *plan) {
    static const rs_pattern alltoall = {.rounds = rounds, .round = alltoall_round, .symmetry = RS_BY_SHIFT};
    plan->copied = rs_call_total(plan->call); /* the blocks arrive rotated */
    if (plan->call->kind != RS_ALLTOALL) {
        rs_plan_bruck_allgather(plan, rs_plan_ranks(plan));
        return;
    }
    plan->copied *= 2;
    plan->placed = plan->call->size;
    rs_plan_add(plan, &alltoall, rs_plan_ranks(plan), RS_REPLACE)->packs = true;
}

static const rs_textbook_cost costs[] = {
    {.kinds = RS_FOR(RS_BARRIER), .alpha = "log2(p)"},
    {.kinds = RS_FOR(RS_ALLGATHER), .alpha = "log2(p)", .beta = "(p-1)"},
    {.kinds = RS_FOR(RS_ALLTOALL), .alpha = "log2(p)", .beta = "(p/2) log2(p)"},
};

const rs_algorithm rs_bruck = {
    .name = "bruck",
    .kinds = RS_FOR(RS_BARRIER) | RS_FOR(RS_ALLGATHER) | RS_FOR(RS_ALLTOALL),
    .uneven_kinds = RS_FOR(RS_ALLGATHER),
    .plan = make_plan,
    .idea = "Distances double in each step and wrap round, so any number of ranks takes the fewest steps.",
    .costs = costs,
};
