/* Solves the changes of a short interval together, where hundreds of flows are coupled through their links.
 *
 * There, each start or end of a flow would solve them all again, to change most of their rates by almost nothing. So
 * the changes wait until there are enough of them to pay for a solve, or until the patience of one of their flows runs
 * out. The new rates are then backdated: a fresh flow's to its start, and the others' to the mean time of the changes.
 * What one flow gains by that another loses, so the errors do not add up over a run. */
#pragma once

#include "models/fabric/fair_share/state.h"

/** Whether the last solve was large enough for changes to wait. */
static inline bool rs_is_batching(const rs_sharing *net) {
    enum { FEWEST_COUPLED = 128 };
    return net->batch.coupled >= FEWEST_COUPLED;
}

/** While batching: @p flow is starting or ending now. */
static inline void rs_batch_add(rs_sharing *net, const rs_flow_state *flow) {
    rs_batch *batch = &net->batch;
    if (batch->changes++ == 0) {
        batch->began = net->now;
        batch->deadline = RS_NEVER;
    }
    batch->deadline = MIN(batch->deadline, rs_time_add(net->now, flow->patience));
    batch->sum_of_times += (double)(net->now - batch->began);
}

/** While batching: add the flows that have started now. @return whether the batch may wait on, until its deadline. If
 *  not, its `effective` time has been set, and it must be solved. */
static inline bool rs_batch_waits(rs_sharing *net, rs_time next_finish) {
    enum { FLOWS_FOR_A_CHANGE = 8 }; /* that it is worth solving */
    rs_batch *batch = &net->batch;
    for (; batch->starts < net->fresh_flows.count; batch->starts++) {
        rs_flow_state *fresh = net->fresh_flows.items[batch->starts];
        fresh->since = net->now;
        rs_batch_add(net, fresh);
    }
    /* Flows that could now go faster might end while they waited, so they wait only for another end that is near. */
    bool expects_more = net->eased_links.count == 0 || next_finish < batch->deadline;
    if (expects_more && net->now < batch->deadline &&
        batch->changes * FLOWS_FOR_A_CHANGE < MIN(batch->work, net->flows))
        return true;
    batch->effective = batch->began + (rs_time)(batch->sum_of_times / (double)batch->changes);
    return false;
}
