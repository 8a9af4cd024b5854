#include "models/collectives/algorithms/fold.h"

static int one_round(const rs_phase *phase G_GNUC_UNUSED) {
    return 1;
}

/* The phase's width is the number of pairs. */
static void add_pair(const rs_phase *phase, int sender_parity, rs_round *round) {
    int me = phase->ranks.me;
    if (me >= 2 * phase->width) return;
    rs_units units = phase->in_parts ? rs_phase_parts(phase, me | 1, 1) : phase->units;
    if (me % 2 == sender_parity)
        rs_round_send(round, phase, me ^ 1, units);
    else
        rs_round_receive(round, phase, units);
}

static void round_in(const rs_phase *phase, int index G_GNUC_UNUSED, rs_round *round) {
    add_pair(phase, 1, round);
}

static void round_out(const rs_phase *phase, int index G_GNUC_UNUSED, rs_round *round) {
    add_pair(phase, 0, round);
}

rs_rank_set rs_plan_fold(rs_plan *plan, rs_rank_set ranks, int size, rs_action action) {
    static const rs_pattern fold = {.rounds = one_round, .round = round_in};
    rs_phase *phase = rs_plan_add(plan, &fold, ranks, action);
    phase->width = ranks.size - size;
    phase->is_empty = size == ranks.size;
    phase->in_parts = action == RS_REPLACE;
    return rs_rank_set_folded(ranks, size);
}

rs_phase *rs_plan_unfold(rs_plan *plan, rs_rank_set ranks, int size) {
    static const rs_pattern unfold = {.rounds = one_round, .round = round_out};
    rs_phase *phase = rs_plan_add(plan, &unfold, ranks, RS_REPLACE);
    phase->width = ranks.size - size;
    phase->is_empty = size == ranks.size;
    return phase;
}
