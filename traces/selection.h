/* Timing one phase of a replay: a named region, or a window of the recorded time. The whole trace is simulated, since
 * a phase's cost depends on how the ranks arrive at it. */
#pragma once

#include "sim/path.h"
#include "traces/step.h"

typedef struct rs_selection {
    bool *labels;        /* which of the trace's are the region; NULL for a window */
    rs_time from, until; /* of a window */
} rs_selection;

/* What one lane has spent in the phase. All zeros is the start. */
typedef struct rs_stopwatch {
    int depth;
    bool was_inside;
    rs_path entry, total;
    rs_time recorded_entry, recorded_total;
    rs_time last_recorded, last_simulated;
} rs_stopwatch;

/** The lane has come to @p step by way of @p path. @return whether the step is in the phase. */
bool rs_stopwatch_pass(rs_stopwatch *watch, const rs_selection *selection, const rs_trace_step *step,
                       const rs_path *path);

/** The lane has ended, as it did at @p recorded in the recorded run. */
void rs_stopwatch_stop(rs_stopwatch *watch, const rs_selection *selection, rs_time recorded, const rs_path *path);
