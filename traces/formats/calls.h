/* A rank's MPI calls as steps: what OTF2, SimGrid's traces and our recordings have in common. */
#pragma once

#include "traces/writer.h"

typedef struct rs_calls {
    rs_lane_writer *lane;
    rs_time clock;      /* of the recorded run: how far the steps account for it */
    rs_trace_step like; /* the time, place and label of the call that is under way */
    GHashTable *requests, *windows;
    GArray *locks; /* shared by all ranks */
} rs_calls;

/** @p locks is from rs_locks_new(), or NULL if the format has none. */
rs_calls rs_calls_new(rs_lane_writer *lane, GArray *locks);

/** An operation that was begun and never said what it was is cancelled, and counted as skipped. */
void rs_calls_clear(rs_calls *calls);

/** Time that has passed since the clock is compute. */
void rs_calls_compute_until(rs_calls *calls, rs_time time);

/** The rank polled in vain from @p begin to @p end. That is compute in which the library makes progress. */
void rs_calls_poll(rs_calls *calls, rs_time begin, rs_time end);

/** Begin and end a call. The time between is the platform's to say, unless the call is to keep it as idle time. */
void rs_call_begin(rs_calls *calls, rs_time at, int64_t place, int label);
void rs_call_end(rs_calls *calls, rs_time at, bool keeps_time);

/** Write a step of the call. @return its ordinal, if it is an operation. */
uint64_t rs_call_step(rs_calls *calls, rs_trace_step step);
void rs_call_wait(rs_calls *calls, uint64_t ordinal);

/* Requests. Several may have one name at a time, and are then completed in order. */

/** Start @p step in the background. Its fields with a bit in @p open are given when it completes.
 *  @return what rs_request_step() would. */
rs_trace_step *rs_request_begin(rs_calls *calls, uint64_t name, rs_trace_step step, unsigned open);

/** A request for the operations that have been written since the one numbered @p first. */
void rs_request_cover(rs_calls *calls, uint64_t name, uint64_t first);

/** The step, for filling in its open fields or cancelling it; NULL if it has none, or there is no such request. */
rs_trace_step *rs_request_step(const rs_calls *calls, uint64_t name);

/** @return false if there is no such request. */
bool rs_request_end(rs_calls *calls, uint64_t name, bool waits);

/* One-sided calls. A window is named by the context of its steps. */

/** Start an access in the background, after any lock that it needs, granted at @p when. @return its ordinal. */
uint64_t rs_window_access(rs_calls *calls, rs_trace_step step, int64_t when);

/** Wait for the accesses to @p peer, which may be RS_ANY; with @p locally, only for those that bring data back. */
void rs_window_flush(rs_calls *calls, int64_t name, int peer, bool locally);

/** @p granted orders the lock among those of all ranks. */
void rs_window_lock(rs_calls *calls, int64_t name, int peer, rs_lock_action action, int64_t granted);
void rs_window_unlock(rs_calls *calls, int64_t name, int peer);

/** As MPI_Win_lock_all does, which takes each lock when it is first needed. End it by unlocking RS_ANY. */
void rs_window_lock_all(rs_calls *calls, int64_t name);

/** The empty messages of MPI_Win_post, start, complete and wait, to or from each of @p ranks. */
typedef enum rs_epoch_call { RS_WIN_POST, RS_WIN_START, RS_WIN_COMPLETE, RS_WIN_WAIT } rs_epoch_call;
void rs_window_synchronise(rs_calls *calls, int64_t name, rs_epoch_call call, const int *ranks, int count);

GArray *rs_locks_new(void);

/** Give each lock its turn, once all ranks have been written. */
void rs_locks_settle(GArray *locks);
