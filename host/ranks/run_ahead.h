/* The host's side of a rank that runs ahead of time (api/runtime/run_ahead.h). It makes such a rank look like any other
 * to the modules above. Each request is changed to what it would have been if the rank had waited for its answers, and
 * an answer that the rank has not waited for is applied here instead. */
#pragma once

#include "host/ranks/state.h"

/** Correct the clock of @p request, which has just been read. A send that would not have been sure of room is made to
 *  block, and the rank then counts as parked on it. */
void rs_rank_correct_request(rs_rank_process *process, rs_request *request);

/** @return true if the rank has gone on without @p answer, which has then been applied. Otherwise the caller must
 *  deliver it, and it has been given the rank's lag. A damaged channel fails the run. */
bool rs_rank_absorb_answer(rs_rank_process *process, rs_answer *answer);

/** The answer to an RS_REQUEST_CATCH_UP, after which the rank is no longer ahead. */
rs_answer rs_rank_catch_up(rs_rank_process *process);

/** Whether the rank has gone past a receive that the engine has not finished. */
bool rs_rank_is_ahead(const rs_rank_process *process);

/** The rank has posted nothing. If the ranks have long had no need of the host, sleep for a moment without being woken.
 *  They then have the cores to themselves, and the host serves their requests in a batch afterwards. */
void rs_rank_give_head_start(rs_rank_process *process);
