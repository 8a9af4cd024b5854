#include "host/ranks/progress.h"

#include "host/ranks/direct_access.h"

#include <time.h>

uint64_t rs_rank_cpu_time(const rs_rank_process *process) {
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(process->pid, &clock) != 0 || clock_gettime(clock, &used) != 0) return 0;
    return (uint64_t)used.tv_sec * (RS_SECOND / RS_NANOSECOND) + (uint64_t)used.tv_nsec;
}

rs_time rs_rank_progress(const rs_rank_process *process) {
    const rs_work_gauge *gauge = &process->channel->gauge;
    uint64_t checksum = atomic_load(&gauge->checksum), work = 0;
    rs_work_reading start = gauge->start;
    if (process->state != RS_RANK_STARTED || checksum != rs_checksum(0, &start, sizeof start)) return 0;
    if (process->record.compute == RS_COMPUTE_COUNTED)
        rs_rank_try_read(process, (rs_span){start.counter, sizeof work}, &work);
    else
        work = rs_rank_cpu_time(process);
    if (work <= start.work || checksum != atomic_load(&gauge->checksum)) return 0;
    /* The nanosecond allows for rounding. */
    rs_time clock = rs_time_add(start.clock, process->ahead.lag);
    return rs_time_add(clock, rs_time_scale((int64_t)(work - start.work), start.work_time)) - RS_NANOSECOND;
}
