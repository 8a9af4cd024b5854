/* The heap, puts and gets, signals, waits and contexts. */
#include "check.h"

#include <stdlib.h>
#include <string.h>

static void heap(void) {
    char *first = shmem_malloc(100), *aligned = shmem_align(4096, 10);
    CHECK((uintptr_t)aligned % 4096 == 0 && !shmem_malloc(0) && !shmem_malloc(SIZE_MAX / 2));
    memset(first, 7, 100);
    first = shmem_realloc(first, 100000);
    CHECK(first[99] == 7 && shmem_addr_accessible(first, right) && !shmem_addr_accessible(&first, right));
    shmem_free(first);
    char *zeros = shmem_calloc(100, 1);
    CHECK(zeros[0] == 0 && zeros[99] == 0);
    shmem_free(zeros);
    shmem_free(aligned);
}

static void long_arrays(void) {
    enum { COUNT = 100000 };
    double *remote = shmem_malloc(COUNT * sizeof *remote), *local = malloc(COUNT * sizeof *local);
    for (int i = 0; i < COUNT; i++) local[i] = me * COUNT + i;
    shmem_put(remote, local, COUNT, right);
    memset(local, 0, COUNT * sizeof *local);
    shmem_barrier_all();
    CHECK(remote[0] == left * COUNT && remote[COUNT - 1] == left * COUNT + COUNT - 1);
    shmem_get_nbi(local, remote, COUNT, right);
    shmem_quiet();
    for (int i = 0; i < COUNT; i++) CHECK(local[i] == me * COUNT + i);
    shmem_free(remote);
    free(local);
}

static void strides(void) {
    static short spread[9];
    short source[6] = {(short)me, -1, 1, -1, 2, -1}, back[3];
    shmem_iput(spread, source, 3, 2, 3, right);
    shmem_barrier_all();
    CHECK(spread[0] == left && spread[1] == 0 && spread[3] == 1 && spread[6] == 2 && spread[7] == 0);
    shmem_iget16(back, spread, 1, 3, 3, right);
    CHECK(back[0] == me && back[1] == 1 && back[2] == 2 && shmem_g(&spread[6], left) == 2);
}

static void signals(void) {
    static long gathered[MOST_PES];
    static uint64_t arrived;
    long own = 100 + me;
    shmem_put_signal(&gathered[me], &own, 1, &arrived, 1, SHMEM_SIGNAL_ADD, 0);
    if (me > 0) return;
    CHECK(shmem_signal_wait_until(&arrived, SHMEM_CMP_GE, (uint64_t)pes) == shmem_signal_fetch(&arrived));
    for (int pe = 0; pe < pes; pe++) CHECK(gathered[pe] == 100 + pe);
}

static void waits(void) {
    static int flags[MOST_PES];
    int seen[MOST_PES] = {0};
    size_t indices[MOST_PES];
    CHECK(!shmem_test(&flags[0], SHMEM_CMP_LT, 0));
    CHECK(shmem_test_any(flags, (size_t)pes, NULL, SHMEM_CMP_LT, 0) == SIZE_MAX);
    shmem_barrier_all();
    for (int pe = 0; pe < pes; pe++) shmem_atomic_set(&flags[me], -1, pe);
    for (int i = 0; i < pes; i++) seen[shmem_wait_until_any(flags, (size_t)pes, seen, SHMEM_CMP_LT, 0)]++;
    for (int pe = 0; pe < pes; pe++) CHECK(seen[pe] == 1);
    CHECK(shmem_wait_until_some(flags, (size_t)pes, indices, NULL, SHMEM_CMP_EQ, -1) == (size_t)pes);
}

static void contexts(void) {
    static int data, ready;
    shmem_ctx_t context = NULL;
    shmem_team_t team = NULL;
    CHECK(shmem_ctx_create(SHMEM_CTX_PRIVATE, &context) == 0);
    CHECK(shmem_ctx_get_team(context, &team) == 0 && team == SHMEM_TEAM_WORLD);
    shmem_p(context, &data, me + 1, right);
    shmem_ctx_quiet(context);
    shmem_p(&ready, 1, right);
    while (!shmem_test(&ready, SHMEM_CMP_EQ, 1)) continue;
    CHECK(data == left + 1);
    shmem_ctx_destroy(context);
}

static void direct_pointers(void) {
    int *cell = shmem_calloc(1, sizeof *cell), *theirs = shmem_ptr(cell, right);
    CHECK((theirs != NULL) == (shmem_team_translate_pe(SHMEM_TEAM_WORLD, right, SHMEM_TEAM_SHARED) >= 0));
    if (theirs)
        *theirs = me + 1;
    else
        shmem_p(cell, me + 1, right);
    shmem_barrier_all();
    CHECK(*cell == left + 1);
    shmem_free(cell);
}

int main(void) {
    start();
    heap();
    long_arrays();
    strides();
    signals();
    waits();
    contexts();
    direct_pointers();
    return finish();
}
