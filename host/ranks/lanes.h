/* A rank's lanes take turns in its one process. The host's answer names the lane that is to run, and that lane has the
 * process until it parks. This module sorts the rank's requests into a queue for each lane, since they may have to be
 * read before the engine is ready for them. */
#pragma once

#include "host/ranks/state.h"

/** Give the rank its next lane, which the rank owns. */
rs_rank_lane *rs_rank_add_lane(rs_rank_process *process);
void rs_rank_free_lanes(rs_rank_process *process);

/** Make the lane's next request its current one, unless the current one is still unserved. This may have to wait.
 *  @return false if the process has ended, or if the run has failed. */
bool rs_rank_fetch_request(rs_rank_lane *lane);

/** Wait until the process is parked. The requests that it has posted by then are queued.
 *  @return false if it ends, or the run fails, before that. */
bool rs_rank_halt(rs_rank_process *process);

/** Queue the requests that the rank has posted so far, without waiting for more. @return whether it is parked. */
bool rs_rank_read_ahead(rs_rank_process *process);

/** Answer the request that @p lane is parked on. If the rank has to run alone, this also waits until it has done so. */
void rs_rank_resume(rs_rank_lane *lane, rs_answer answer);

/** Wait for the next request of each rank that began to compute before this one. That keeps output and failures in the
 *  order that they would have if the ranks ran one at a time. */
void rs_rank_await_earlier(rs_rank_process *process);
