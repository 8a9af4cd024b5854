/* Congestion spreading in a lossless fabric, on top of max-min fair rates.
 *
 * A message that its sender offers faster than some later link can take it leaves a backlog in the switch before that
 * link. Once the buffer there is full, credits or pause frames stop the link that feeds it, and so on back to the
 * sender. A stopped link stops all its traffic, and a switch serves its inputs in turn. So each message on it gets a
 * packet through only when the backed-up one does, and is held to that one's rate: head-of-line blocking.
 *
 * Each link therefore has a ceiling, which caps the long messages that cross it. The ceiling lies between the rate of
 * the slowest message that has backed up into the link and the rate of a port. It is nearer the former the more
 * congestion spreads, and the more the backlog exceeds the buffers. A victim does not pass the blocking on to links
 * further back. Victims are always faster than what blocks them, so capping them never slows that, and the rates
 * settle. */
#pragma once

#include "models/fabric/fair_share/state.h"

/** Whether the flow is a message that is long enough to back up, or to be held up, and crosses the fabric. */
bool rs_can_back_up(const rs_sharing *net, const rs_flow *given);

/** Give a new flow its backlog, which is empty. */
void rs_open_backlog(rs_sharing *net, rs_flow_state *flow);

/** Call this just before a flow, with a backlog or without, is removed from the users of a link. */
void rs_leave_ceiling(rs_sharing *net, const rs_crossing *on);

/** Take away the backlog of a flow that has left its links. */
void rs_close_backlog(rs_sharing *net, rs_flow_state *flow);

/** After a solve: bring the ceilings up to date, and solve again for the flows that they cap, until nothing changes. */
void rs_apply_backpressure(rs_sharing *net);

/** Free all the backlogs and ceilings. */
void rs_clear_backpressure(rs_sharing *net);
