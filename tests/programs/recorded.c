/* Programs for `ranksim record`, by mode. */
#include "modes.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BYTES = 8 << 20, WORK_US = 400000 };

/* A weak reference is null unless some library defines the name. */
extern char large_send __asm__("MPI_Send_c") __attribute__((weak));
extern char profiled_large_send __asm__("PMPI_Send_c") __attribute__((weak));
extern char persistent_barrier __asm__("MPI_Barrier_init") __attribute__((weak));
extern char fortran_send __asm__("mpi_send_") __attribute__((weak));

static void optional(void) {
    printf("%d %d %d %d\n", !!&large_send, !!&profiled_large_send, !!&persistent_barrier, !!&fortran_send);
    MPI_Barrier(MPI_COMM_WORLD);
}

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void work(double microseconds) {
    for (double until = now_us() + microseconds; now_us() < until;) continue;
}

/* A long message comes while rank 1 works. It looks @p polls times for another, which never comes. */
static void overlap(int polls) {
    char *data = calloc(BYTES, 1);
    if (rank == 0) {
        MPI_Barrier(MPI_COMM_WORLD);
        work(WORK_US / 20.0);
        MPI_Send(data, BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Irecv(data, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Barrier(MPI_COMM_WORLD);
        for (int i = 0, found = 0; i < polls; i++) {
            MPI_Iprobe(0, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
            work((double)WORK_US / polls);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    free(data);
}

static void few_polls(void) {
    overlap(20);
}

static void many_polls(void) {
    overlap(100000);
}

/* Rank 1 does nothing but poll, in one place or in two, while rank 0 works. */
static void spin(int also_probes) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        work(WORK_US);
        MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
    for (int done = 0, found = 0; !done;) {
        if (also_probes) MPI_Iprobe(0, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
}

static void one_poll(void) {
    spin(0);
}

static void two_polls(void) {
    spin(1);
}

int main(int argc, char **argv) {
    static const mode modes[] = {MODE(optional), MODE(few_polls), MODE(many_polls), MODE(one_poll), MODE(two_polls)};
    MPI_Init(&argc, &argv);
    return run_mode(modes, sizeof modes / sizeof *modes, argv[1]);
}
