#include "models/collectives/algorithms/hypercube.h"

static int rounds(const rs_phase *phase) {
    return rs_log2_up(phase->ranks.size);
}

static void exchange_round(const rs_phase *phase, int index, rs_round *round) {
    rs_round_send(round, phase, phase->ranks.me ^ 1 << index, phase->units);
    round->receives++;
}

/* Give away the half that the partner is to be responsible for. */
static void halving_round(const rs_phase *phase, int index, rs_round *round) {
    int distance = phase->ranks.size >> (index + 1), partner = phase->ranks.me ^ distance;
    rs_round_send(round, phase, partner, rs_phase_parts(phase, partner & -distance, distance));
    rs_round_receive(round, phase, rs_phase_parts(phase, phase->ranks.me & -distance, distance));
}

/* Swap all the parts collected so far. */
static void doubling_round(const rs_phase *phase, int index, rs_round *round) {
    int distance = 1 << index, me = phase->ranks.me;
    rs_round_send(round, phase, me ^ distance, rs_phase_parts(phase, me & -distance, distance));
    round->receives++;
}

void rs_plan_exchange(rs_plan *plan, rs_rank_set ranks) {
    static const rs_pattern exchange = {.rounds = rounds, .round = exchange_round, .symmetry = RS_BY_XOR};
    rs_plan_add(plan, &exchange, ranks, RS_COMBINE);
}

void rs_plan_halving(rs_plan *plan, rs_rank_set ranks) {
    static const rs_pattern halving = {.rounds = rounds, .round = halving_round, .symmetry = RS_BY_XOR};
    rs_plan_add(plan, &halving, ranks, RS_COMBINE)->may_skip_empty = plan->call->uneven;
}

void rs_plan_doubling(rs_plan *plan, rs_rank_set ranks) {
    static const rs_pattern doubling = {.rounds = rounds, .round = doubling_round, .symmetry = RS_BY_XOR};
    rs_plan_add(plan, &doubling, ranks, RS_REPLACE);
}
