/* Does one thing with OpenSHMEM, as its argument says: something to time, or a mistake. MPI gives it its clock. */
#include "modes.h"

#include <shmem.h>
#include <stdio.h>
#include <unistd.h>

enum { MEGABYTE = 1000000 };

static char source[MEGABYTE], dest[MEGABYTE];
static volatile long flag;

static void print_since(double start) {
    printf("%.3f\n", (MPI_Wtime() - start) * 1e6);
}

static void put_and_get(void) {
    double start = MPI_Wtime();
    if (rank > 0) return;
    shmem_putmem_nbi(dest, source, MEGABYTE, 1);
    print_since(start);
    shmem_quiet();
    print_since(start);
    shmem_getmem(dest, source, MEGABYTE, 1);
    print_since(start);
}

/* The put takes 102 us to arrive, and a sync does not wait for it. */
static void missing_quiet(void) {
    source[MEGABYTE - 1] = 1;
    if (rank == 0) shmem_putmem_nbi(dest, source, MEGABYTE, 1);
    for (int look = 0; look < 3; look++) {
        usleep(40);
        shmem_fence();
        if (rank == 1) printf("%d\n", dest[MEGABYTE - 1]);
    }
}

static void beside_mpi(void) {
    double start = MPI_Wtime();
    if (rank == 0) shmem_putmem_nbi(dest, source, MEGABYTE, 1);
    if (rank == 0) MPI_Ssend(source, MEGABYTE, MPI_CHAR, 2, 0, MPI_COMM_WORLD);
    if (rank == 2) MPI_Recv(dest, MEGABYTE, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    shmem_quiet();
    if (rank == 0) print_since(start);
}

static void spin(void) {
    double start = MPI_Wtime();
    if (rank == 0) {
        usleep(500);
        shmem_long_p((long *)&flag, 1, 1);
        return;
    }
    while (!flag) continue;
    print_since(start);
}

static void spin_in_vain(void) {
    while (rank == 1 && !flag) continue;
}

static void wait_in_vain(void) {
    if (rank == 1) shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
}

static void not_symmetric(void) {
    long on_the_stack = 0;
    if (rank == 1) shmem_long_p(&on_the_stack, 1, 0);
}

static void freed(void) {
    long *cell = shmem_malloc(sizeof *cell);
    shmem_free(cell);
    if (rank == 1) shmem_long_g(cell, 0);
}

static void overrun(void) {
    char *block = shmem_malloc(100);
    source[200] = 1;
    if (rank == 1) shmem_putmem(block, source, 1000, 0);
    shmem_barrier_all();
    char *next = shmem_calloc(1000, 1);
    for (int i = 0; i < 1000; i++)
        if (next[i]) puts("shmem_calloc gave something other than zeros");
}

static void no_such_pe(void) {
    if (rank == 1) shmem_putmem(dest, source, 1, 2);
}

static void unequal_blocks(void) {
    shmem_malloc(100 + (size_t)rank);
}

int main(int argc, char **argv) {
    static const mode modes[] = {MODE(put_and_get),  MODE(missing_quiet), MODE(beside_mpi),    MODE(spin),
                                 MODE(spin_in_vain), MODE(wait_in_vain),  MODE(not_symmetric), MODE(freed),
                                 MODE(overrun),      MODE(no_such_pe),    MODE(unequal_blocks)};
    MPI_Init(&argc, &argv);
    shmem_init();
    MPI_Barrier(MPI_COMM_WORLD);
    return run_mode(modes, sizeof modes / sizeof *modes, argv[1]);
}
