/* Lets data run ahead of time. A blocking receive that names its source must match that rank's oldest message, whatever
 * the times turn out to be. So if the message is in the mailbox (mailbox.h), the rank takes it and goes on, while the
 * engine times the receive behind it.
 *
 * The rank does not know when that receive ended, so its clock is provisional from then on (clock.h): it is right
 * except for a lag, which the host adds to each request. The rank can make further such receives, and blocking eager
 * sends. Anything else that needs the time, or the host, first waits for the engine to catch up.
 *
 * Real time decides only how far a rank gets ahead. The engine is given the same operations in any case, because the
 * host does for the rank what the answers would have had it do (host/ranks/run_ahead.h). */
#pragma once

#include "api/protocol/request.h"

#pragma GCC visibility push(default)

/** Whether a blocking @p receive may use rs_receive_ahead(). It must be the only MPI operation that is under way. */
bool rs_may_receive_ahead(const rs_request *receive);

/** Make the request, and return once its data and its completion have come, from the mailbox or from the host. */
void rs_receive_ahead(rs_request *receive);

/** Whether the rank is ahead, and can stay so through a blocking eager @p send by using rs_send_ahead(). */
bool rs_may_send_ahead(const rs_request *send);

/** Make the request, which has no request id. Whether it finds room is left to the host. */
void rs_send_ahead(rs_request *send);

#pragma GCC visibility pop

/** Call this once, when the channel has been opened. */
void rs_run_ahead_open(void);
