/* Writes a live run's timeline as a trace.
 *
 * How long a lane waited belongs to the platform, so it is left out, and what the lane waited for is written instead.
 * For each lane, the capture keeps the time that a replay on the same platform would have reached. Whatever that falls
 * short of the start of the next operation is written as idle time, and so such a replay is exact. */
#pragma once

#include "sim/engine.h"
#include "traces/writer.h"

typedef struct rs_capture rs_capture;

/** Subscribe to @p engine, which has as many ranks as the writer's catalogue, before its front end does. */
rs_capture *rs_capture_new(rs_trace_writer *writer, rs_engine *engine);

/** Write what is left, after a run that took @p time. */
void rs_capture_finish(rs_capture *capture, rs_time time);
void rs_capture_free(rs_capture *capture);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_capture, rs_capture_free)
