#include "host/front_end/overlap.h"

#include "host/front_end/call.h"
#include "host/ranks/channel.h"
#include "host/ranks/lanes.h"
#include "host/ranks/wait.h"

/* A traced run cannot overlap: dependency records fall in the middle of the compute, and must be known before it
 * starts. */
static bool may_overlap(const rs_rank_lane *lane) {
    const rs_rank_process *process = lane->process;
    const rs_rank_record *record = &process->record;
    return record->compute != RS_COMPUTE_NONE && !record->traced && record->ranks > 1 && lane->index == 0 &&
           process->running == lane && process->state == RS_RANK_STARTED && !process->parked && !lane->is_unserved &&
           lane->backlog.length == 0;
}

/* A time after now at which the rank will still be computing; or 0 if it has posted, or may not overlap. */
static rs_time still_computing_at(rs_rank_lane *lane) {
    rs_rank_process *process = lane->process;
    const rs_rank_record *record = &process->record;
    rs_time beyond = rs_engine_now(process->host->engine) + record->idle_gap, reached = 0;
    if (!may_overlap(lane) || beyond >= MIN(record->deadline, RS_TIME_LIMIT - 1)) return 0;
    rs_wait_result result = rs_rank_wait(process, beyond, &reached);
    if (result == RS_WAIT_POSTED && rs_rank_serve_catch_up(process)) result = rs_rank_wait(process, beyond, &reached);
    if (result != RS_WAIT_COMPUTING) return 0;
    return MIN(reached, MIN(record->deadline, RS_TIME_LIMIT - 1));
}

rs_op *rs_host_open_compute(rs_rank_lane *lane) {
    rs_time until = still_computing_at(lane);
    if (until == 0) return NULL;
    rs_rank_process *process = lane->process;
    rs_op *op = process->open_compute = rs_op_new(lane->lane, RS_OP_COMPUTE, "compute");
    op->spec.duration = until - lane->lane->path.end;
    op->is_open_ended = true;
    rs_rank_join_compute_order(process);
    return op;
}

rs_time rs_host_prolong_compute(rs_rank_lane *lane, rs_op *op) {
    rs_rank_process *process = lane->process;
    rs_host *host = process->host;
    rs_time until = still_computing_at(lane);
    if (until > 0) return until;
    if (!rs_engine_failed(host->engine) && rs_rank_fetch_request(lane)) {
        op->label = rs_host_label(lane, "compute");
        until = MIN(lane->current.request.clock, RS_TIME_LIMIT);
    }
    op->is_open_ended = false;
    process->open_compute = NULL;
    rs_rank_leave_compute_order(process);
    return until;
}
