/* For OpenSHMEM programs that check themselves, on any number of PEs. */
#pragma once

#include <shmem.h>
#include <stdio.h>

#define CHECK(condition) check_at(condition, #condition, __FILE__, __LINE__)

enum { MOST_PES = 8 };

static int me, pes, left, right;

static inline void check_at(int holds, const char *condition, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: PE %d: %s is false\n", file, line, me, condition);
    shmem_global_exit(1);
}

static inline void start(void) {
    shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    left = (me + pes - 1) % pes;
    right = (me + 1) % pes;
    CHECK(pes <= MOST_PES);
}

static inline int finish(void) {
    shmem_barrier_all();
    if (me == 0) puts("ok");
    shmem_finalize();
    return 0;
}
