/* The shortcut for a collective that looks the same from every node: only the first node's members are simulated, on a
 * fold of the machine (transport/folding/fold.h). That holds only if all ranks enter at the same moment and nothing
 * else is under way, so it is the front end that asks for it. */
#pragma once

#include "models/collectives/backend.h"

typedef struct rs_folded_run rs_folded_run;

/** Fold @p machine for one collective of all its ranks, in order. Until the result is freed, the machine's engine must
 * have only its `simulated_ranks`. @return NULL, with the machine as it was, if the shortcut does not apply. */
rs_folded_run *rs_folded_run_new(rs_machine *machine, const rs_op *example, const rs_algorithm *algorithm,
                                 rs_stage_chooser *choose_stage);

/** Call this when the run has ended on the critical @p path. It gives the other nodes' links their loads. @return false
 *  if the differences between the nodes may have mattered, so that the run must be repeated. */
bool rs_folded_run_end(rs_folded_run *run, const rs_path *path);

/** Prepare to repeat the run on a fold that is exact. @return false if there is none, and the run must be freed. */
bool rs_folded_run_widen(rs_folded_run *run);

void rs_folded_run_free(rs_folded_run *run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_folded_run, rs_folded_run_free)
