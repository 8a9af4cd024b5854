/* Starts collectives. When the first member enters, its library chooses an algorithm, unless the user has forced one
 * that can do the call. The algorithm decides the back end (collectives/backend.h), and every member joins that. */
#pragma once

#include "models/collectives/backends/folded.h"
#include "sim/op.h"

/** The callback `join_collective` of rs_model, with an rs_machine as its self. It adds to the machine's choices. */
void rs_model_join_collective(void *machine, rs_op *member);

/** As rs_folded_run_new(), with the algorithm that the library will choose for the call @p example. */
rs_folded_run *rs_fold_collective(rs_machine *machine, const rs_op *example);
