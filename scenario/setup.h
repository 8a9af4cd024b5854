/* What every kind of simulation is given: a platform, a library, and any algorithms that the user forces. */
#pragma once

#include "models/machine.h"

enum { RS_MOST_RANKS = 1 << 22 };

#define RS_DEFAULT_PLATFORM "cpu-hdr"
#define RS_DEFAULT_GPU_PLATFORM "dgx-h100" /* for a program that links CUDA */

typedef struct rs_setup {
    const char *platform;
    const rs_document *document;
    const rs_library *library;     /* NULL for the default */
    const char *const *algorithms; /* "NAME" or "COLLECTIVE=NAME", ending with NULL; or NULL */
    int ranks_per_node;            /* 0 for the default */
    uint64_t seed;
    bool plain;
    const char *timeline; /* a file to write it in, or NULL */
} rs_setup;

/** Also takes the spellings of MPI, OSU and nccl-tests, such as MPI_Allreduce, osu_bcast and all_reduce_perf. */
gboolean rs_parse_collective(const char *name, rs_collective_kind *kind, GError **error);

/** With @p only, unless it is RS_COLLECTIVE_KINDS, a bare algorithm name must be one for that collective. */
gboolean rs_setup_options(const rs_setup *setup, const rs_library *library, rs_collective_kind only,
                          rs_machine_options *options, GError **error);

rs_conditions rs_setup_conditions(const rs_setup *setup, const rs_library *library);

/** Give the titles of the libraries that the result's findings say were used. */
void rs_name_libraries(const rs_machine *machine, rs_run_result *result);

void rs_run_result_clear(rs_run_result *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rs_run_result, rs_run_result_clear)
