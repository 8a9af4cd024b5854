/* Work that a rank's communication library can do only while the rank is inside one of its calls. MPI calls this
 * progress. A rank is in a call while its host thread waits or polls, and for good once it has ended; a call that
 * returns at once does not count. The engine only keeps the time: the model says which work has to wait. */
#pragma once

#include "sim/engine.h"

/** @return false to be run again in the rank's next call. */
typedef bool rs_deferred_fn(void *argument);

/** Call @p run at the end of the first instant, from now on, that leaves @p rank inside a call. */
void rs_defer_until_call(rs_engine *engine, int rank, rs_deferred_fn *run, void *argument);

/** The latest time at which @p rank is known to have been inside a call, or -1. */
rs_time rs_last_time_in_call(const rs_engine *engine, int rank);

/** Deferred work that takes the rank's core keeps the call from returning, until as many releases have come. */
void rs_hold_call(rs_engine *engine, int rank);

/** The work ends with @p path, which may lie ahead. */
void rs_release_call(rs_engine *engine, int rank, const rs_path *path);
