#include "models/collectives/algorithms/ring.h"

#include "models/collectives/ring_order.h"

static int rounds(const rs_phase *phase) {
    return rs_ring_steps_per_lap(phase->ranks.size);
}

static void pass_on(const rs_phase *phase, int index, rs_round *round) {
    int me = phase->ranks.me, size = phase->ranks.size;
    int part = rs_ring_part_sent(me, index, size, phase->action == RS_COMBINE);
    rs_round_send(round, phase, rs_ring_next(me, size), rs_phase_parts(phase, part, 1));
    /* The position before sends the part before. Only a phase that skips empty blocks needs to know which that is. */
    rs_round_receive(round, phase,
                     phase->may_skip_empty ? rs_phase_parts(phase, rs_ring_previous(part, size), 1) : phase->units);
}

static const rs_pattern ring = {.rounds = rounds, .round = pass_on, .period = 1, .symmetry = RS_BY_SHIFT};

void rs_plan_ring_allgather(rs_plan *plan, rs_rank_set ranks) {
    rs_plan_add(plan, &ring, ranks, RS_REPLACE)->may_skip_empty = plan->call->uneven;
}

static int shift_rounds(const rs_phase *phase G_GNUC_UNUSED) {
    return 1;
}

static void shift_round(const rs_phase *phase, int index G_GNUC_UNUSED, rs_round *round) {
    rs_round_send(round, phase, rs_ring_next(phase->ranks.me, phase->ranks.size), phase->units);
    round->receives++;
}

void rs_plan_shift(rs_plan *plan) {
    static const rs_pattern shift = {.rounds = shift_rounds, .round = shift_round, .symmetry = RS_BY_SHIFT};
    rs_plan_add(plan, &shift, rs_plan_ranks(plan), RS_REPLACE);
}

static void make_plan(rs_plan *plan) {
    rs_collective_kind kind = plan->call->kind;
    plan->scratch = 2 * plan->scratch / (uint64_t)plan->call->size; /* two parts at a time */
    if (kind == RS_SENDRECV) rs_plan_shift(plan);
    for (int lap = 0; lap < rs_ring_laps(kind); lap++) {
        if (rs_ring_lap_combines(kind, lap))
            rs_plan_add(plan, &ring, rs_plan_ranks(plan), RS_COMBINE);
        else
            rs_plan_ring_allgather(plan, rs_plan_ranks(plan));
    }
}

static const rs_textbook_cost costs[] = {
    {.kinds = RS_FOR(RS_SENDRECV), .alpha = "1", .beta = "1"},
    {.kinds = RS_FOR(RS_ALLGATHER), .alpha = "(p-1)", .beta = "(p-1)"},
    {.kinds = RS_FOR(RS_REDUCE_SCATTER), .alpha = "(p-1)", .beta = "(p-1)", .gamma = "(p-1)"},
    {.kinds = RS_FOR(RS_ALLREDUCE), .alpha = "2(p-1)", .beta = "2(p-1)/p", .gamma = "(p-1)/p"},
};

const rs_algorithm rs_ring = {
    .name = "ring",
    .kinds = RS_FOR(RS_SENDRECV) | RS_FOR(RS_ALLGATHER) | RS_FOR(RS_ALLREDUCE) | RS_FOR(RS_REDUCE_SCATTER),
    .uneven_kinds = RS_FOR(RS_ALLGATHER) | RS_FOR(RS_REDUCE_SCATTER),
    .plan = make_plan,
    .idea = "Each rank only ever sends to the next: many steps, but no byte is sent that need not be.",
    .costs = costs,
};
