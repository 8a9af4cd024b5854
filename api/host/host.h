/* The host: starts a process for each rank of a program, and serves them while the engine runs. */
#pragma once

#include "api/host/launch.h"
#include "api/host/sites.h"
#include "sim/engine.h"
#include "sim/result.h"

typedef struct rs_program {
    const rs_launch *launch;
    int ranks;
    rs_findings *findings;
    rs_sites *sites;
    /** Fill in the rank's node, and the costs of its calls and its work. */
    void (*describe_rank)(const void *self, int rank, rs_rank_record *record);
    /** Run @p engine with @p front_end on some model. */
    const rs_outcome *(*simulate)(const void *self, rs_engine *engine, rs_front_end front_end);
    const void *self;
    rs_time lookahead; /* the least that an MPI call takes to bring another rank news */
} rs_program;

/** Run the program to its end, however that comes; no process is left. @p engine owns the outcome.
 *  @return NULL if the program could not be started. */
const rs_outcome *rs_host_run(const rs_program *program, rs_engine *engine, GError **error);
