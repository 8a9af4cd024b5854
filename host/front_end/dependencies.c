#include "host/front_end/dependencies.h"

enum { KEPT_WRITES = 256 };

typedef struct rs_landed_write {
    rs_moment moment;
    uintptr_t begin, end; /* the smallest range that covers all its spans */
    uint64_t readers;     /* a bit for each lane, modulo 64, that is already known to depend on it */
} landed_write;

void rs_host_remember_write(rs_rank_process *process, const rs_span *spans, size_t count, const rs_op *access) {
    if (!process->record.traced || count == 0) return;
    if (!process->writes) process->writes = g_new(landed_write, KEPT_WRITES);
    landed_write *write = &process->writes[process->write_count++ % KEPT_WRITES];
    *write =
        (landed_write){.moment = rs_op_landing(access, rs_engine_now(process->host->engine)), .begin = UINTPTR_MAX};
    for (const rs_span *span = spans; span < spans + count; span++) {
        write->begin = MIN(write->begin, (uintptr_t)span->address);
        write->end = MAX(write->end, (uintptr_t)span->address + span->bytes);
    }
}

static void report_writers(const rs_rank_lane *lane, const rs_dependency *dependency) {
    const rs_rank_process *process = lane->process;
    uintptr_t begin = (uintptr_t)dependency->memory.address, end = begin + dependency->memory.bytes;
    uint64_t reader = UINT64_C(1) << lane->index % 64;
    for (uint64_t i = process->write_count - MIN(process->write_count, KEPT_WRITES); i < process->write_count; i++) {
        landed_write *write = &process->writes[i % KEPT_WRITES];
        if (write->readers & reader || write->end <= begin || write->begin >= end ||
            write->moment.time > dependency->clock)
            continue;
        write->readers |= reader;
        rs_lane_note_wait(lane->lane, dependency->clock, write->moment, dependency->call);
    }
}

void rs_host_report_dependencies(rs_rank_lane *lane) {
    rs_posted_request *posted = &lane->current;
    for (rs_dependency *dependency = posted->dependencies; dependency < posted->dependencies + posted->dependency_count;
         dependency++) {
        dependency->call[sizeof dependency->call - 1] = '\0';
        if (dependency->kind == RS_DEPENDS_ON_WRITES)
            report_writers(lane, dependency);
        else if (dependency->kind == RS_DEFINES_MARK)
            rs_lane_note_mark(lane->lane, dependency->clock);
        else if (dependency->moment.rank == lane->process->rank &&
                 (guint)dependency->moment.lane < (guint)lane->process->lane_count)
            rs_lane_note_wait(lane->lane, dependency->clock, dependency->moment, dependency->call);
    }
    g_clear_pointer(&posted->dependencies, g_free);
    posted->dependency_count = 0;
}
