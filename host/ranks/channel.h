/* The host's end of a rank's channel (api/protocol/protocol.h). It trusts nothing that it reads there: a damaged record
 * fails the run. */
#pragma once

#include "host/ranks/state.h"

/** Wait for the rank's next request, and put it in the rank's `latest`. The channel's own records are dealt with on the
 *  way. A rank that computes past its deadline seems to make a tick just after that.
 *  @return NULL if the process has ended, or if the run has failed. */
const rs_request *rs_rank_next_request(rs_rank_process *process);

/** The rank has posted something. If that is only an RS_REQUEST_CATCH_UP, after which it may go on computing for long,
 *  answer it. @return whether it was. */
bool rs_rank_serve_catch_up(rs_rank_process *process);

/** Deliver the replies and @p answer to the parked rank, which then runs. */
void rs_rank_answer(rs_rank_process *process, rs_answer answer);
