/* Between the engine's operations that have ordinals, and the steps that stand for them. */
#pragma once

#include "sim/group.h"
#include "traces/step.h"

/** All but its label and its group. */
rs_trace_step rs_step_of(const rs_op *op);

/** All but its group and its offsets. */
rs_op *rs_op_of(const rs_trace_step *step, rs_lane *lane, const char *label);
