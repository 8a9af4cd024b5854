/* What a member of a collective does between its messages: summing, copying, and touching fresh pages. */
#pragma once

#include "models/machine.h"

/* In bytes. */
typedef struct rs_chores {
    uint64_t combined, copied;
    uint64_t scratch; /* a temporary buffer that is used for the first time */
} rs_chores;

static inline bool rs_has_local_copies(const rs_costs *costs, const rs_op *member) {
    return costs->local_copies && member->memory == RS_HOST_MEMORY;
}

/** The bytes that a member goes through again and again. */
static inline uint64_t rs_working_set(const rs_call *call) {
    return rs_call_total(call) * (call->kind == RS_ALLGATHER || call->kind == RS_BCAST ? 1 : 2);
}

static inline int rs_chores_cause(const rs_chores *chores) {
    return chores->combined ? RS_CAUSE_REDUCTION : RS_CAUSE_COPY;
}

/** Whether they take so little time that it does not matter which call does them. */
bool rs_chores_are_slight(const rs_machine *machine, const rs_op *member, const rs_chores *chores,
                          uint64_t working_set);

/** Add them to @p member's path, unless they load a memory bus. @return whether they are done. */
bool rs_chores_do_at_once(const rs_machine *machine, rs_op *member, const rs_chores *chores, uint64_t working_set);

/** Start the others now, as a flow. */
void rs_chores_start(rs_machine *machine, const rs_op *member, const rs_chores *chores, uint64_t working_set,
                     void (*done)(void *owner, uint32_t limit), void *owner);
