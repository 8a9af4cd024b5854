/* usage: pacing MODE [COUNT [BYTES]]
 * Flow control, polls and progress. Rank 0 prints how many microseconds the mode took it. */
#include "modes.h"

#include <ranksim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum { LARGEST = 1 << 22, SLICES = 50 };

static char out[LARGEST], in[LARGEST];
static int count, bytes;

static void require(int condition) {
    if (!condition) MPI_Abort(WORLD, 99);
}

static void flood(void) {
    for (int i = 0; i < count; i++) {
        if (rank == 0) MPI_Send(out, bytes, MPI_BYTE, 1, 0, WORLD);
        if (rank == 1) MPI_Recv(in, bytes, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

static void flood_a_sleeper(void) {
    if (rank == 1) sleep(1);
    flood();
}

static void broadcasts(void) {
    for (int i = 0; i < count; i++) MPI_Bcast(out, bytes, MPI_BYTE, 0, WORLD);
}

/* Rank 0 is a leaf of the tree. */
static void reductions(void) {
    for (int i = 0; i < count; i++) MPI_Reduce(out, in, bytes, MPI_BYTE, MPI_BOR, 1, WORLD);
}

static int probe(void) {
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, MPI_STATUS_IGNORE);
    return found;
}

static void probes(void) {
    for (int i = 0; i < count; i++) require(!probe());
}

static void probes_beside_work(void) {
    if (rank == 0) probes();
    if (rank == 1) ranksim_work(1);
}

/* Rank 1 sends after COUNT seconds. */
static void wait_for_late_message(int by_polling, int turn_limit) {
    MPI_Request request;
    if (rank == 1) sleep((unsigned)count);
    if (rank == 1) MPI_Send(out, bytes, MPI_BYTE, 0, 0, WORLD);
    if (rank != 0) return;
    MPI_Irecv(in, bytes, MPI_BYTE, 1, 0, WORLD, &request);
    for (int done = !by_polling, turns = 0; !done; turns += turn_limit > 0) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        require(turn_limit == 0 || turns < turn_limit);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void late_wait(void) {
    wait_for_late_message(0, 0);
}

static void late_test(void) {
    wait_for_late_message(1, 0);
}

static void late_counted_test(void) {
    wait_for_late_message(1, 1 << 30);
}

/* All ranks count their probes, so any of them might send at any moment. The last gives up after COUNT, and tells the
 * others. What it does on its way out must happen once. */
static void give_up(void) {
    for (int turns = 1; !probe(); turns++) {
        if (rank < size - 1 || turns < count) continue;
        require(write(STDERR_FILENO, "x\n", 2) == 2);
        for (int other = 0; other < rank; other++) MPI_Send(out, 0, MPI_BYTE, other, 0, WORLD);
        return;
    }
    MPI_Recv(in, 0, MPI_BYTE, size - 1, 0, WORLD, MPI_STATUS_IGNORE);
}

/* COUNT microseconds, with or without a test after each slice. */
static void work_beside(MPI_Request *request, int tests) {
    for (int slice = 0, done = 0; slice < SLICES; slice++) {
        ranksim_work(count * 1e-6 / SLICES);
        if (tests) MPI_Test(request, &done, MPI_STATUS_IGNORE);
    }
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

static void transfer_beside_work(int tests) {
    MPI_Request request;
    if (rank == 0) MPI_Irecv(in, bytes, MPI_BYTE, 1, 0, WORLD, &request);
    if (rank == 1) MPI_Isend(out, bytes, MPI_BYTE, 0, 0, WORLD, &request);
    work_beside(&request, tests);
}

static void transfer(void) {
    transfer_beside_work(0);
}

static void tested_transfer(void) {
    transfer_beside_work(1);
}

static void barrier_beside_work(int tests) {
    MPI_Request request;
    MPI_Ibarrier(WORLD, &request);
    work_beside(&request, tests);
}

static void barrier(void) {
    barrier_beside_work(0);
}

static void tested_barrier(void) {
    barrier_beside_work(1);
}

static void allreduce(void) {
    MPI_Request request;
    MPI_Iallreduce(out, in, bytes, MPI_BYTE, MPI_BOR, WORLD, &request);
    work_beside(&request, 0);
}

/* Each rank has a block for the next one alone. */
static void sparse_alltoall(void) {
    int *sent = calloc(3 * (size_t)size, sizeof *sent), *received = sent + size, *places = received + size;
    sent[(rank + 1) % size] = received[(rank + size - 1) % size] = bytes;
    out[0] = (char)rank;
    MPI_Alltoallv(out, sent, places, MPI_BYTE, in, received, places, MPI_BYTE, WORLD);
    require(in[0] == (char)((rank + size - 1) % size));
    free(sent);
}

/* Only the last rank has a block, and the others are late. */
static void sparse_gather(void) {
    int *counts = calloc(2 * (size_t)size, sizeof *counts), *places = counts + size;
    counts[size - 1] = bytes;
    if (rank > 0 && rank < size - 1) sleep(1);
    MPI_Gatherv(out, counts[rank], MPI_BYTE, in, counts, places, MPI_BYTE, 0, WORLD);
    free(counts);
}

/* Long queues must match as short ones do: by tag from the far end, and then by wildcard in order. */
static void long_queues(void) {
    MPI_Status status;
    for (int i = 0; rank == 1 && i < 2 * count; i++) MPI_Send(&i, 1, MPI_INT, 0, i, WORLD);
    for (int i = 0, value = 0; rank == 0 && i < 2 * count; i++) {
        int expected = i < count ? 2 * (count - i) - 1 : 2 * (i - count);
        MPI_Recv(&value, 1, MPI_INT, i % 2 ? 1 : MPI_ANY_SOURCE, i < count ? expected : MPI_ANY_TAG, WORLD, &status);
        require(value == expected && status.MPI_TAG == expected);
    }
}

/* The messages come from last to first, and each request must be reported once. */
static void long_waitany(void) {
    int *values = calloc((size_t)count, sizeof *values), index = 0;
    MPI_Request *requests = calloc((size_t)count, sizeof *requests);
    for (int i = count - 1; rank == 1 && i >= 0; i--) MPI_Send(&(int){i + 1}, 1, MPI_INT, 0, i, WORLD);
    for (int i = 0; rank == 0 && i < count; i++) MPI_Irecv(&values[i], 1, MPI_INT, 1, i, WORLD, &requests[i]);
    for (int i = 0; rank == 0 && i <= count; i++) {
        MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
        require(i < count ? values[index] == index + 1 && requests[index] == MPI_REQUEST_NULL : index == MPI_UNDEFINED);
        if (i < count) values[index] = 0;
    }
    free(values);
    free(requests);
}

/* Ranks are late for MPI_Init by COUNT seconds for each of their number. */
static void after_start_up(void) {
    require(MPI_Wtime() >= count * (size - 1));
    ranksim_work(5e-6);
}

static const mode modes[] = {MODE(flood),          MODE(flood_a_sleeper), MODE(broadcasts),
                             MODE(reductions),     MODE(probes),          MODE(probes_beside_work),
                             MODE(late_wait),      MODE(late_test),       MODE(late_counted_test),
                             MODE(transfer),       MODE(tested_transfer), MODE(barrier),
                             MODE(tested_barrier), MODE(allreduce),       MODE(sparse_alltoall),
                             MODE(sparse_gather),  MODE(long_queues),     MODE(long_waitany),
                             MODE(after_start_up), MODE(give_up)};

int main(int argc, char **argv) {
    const char *own_number = getenv("RANKSIM_RANK");
    count = argc > 2 ? atoi(argv[2]) : 0;
    bytes = argc > 3 ? atoi(argv[3]) : 0;
    if (own_number && strcmp(argv[1], "after_start_up") == 0) sleep((unsigned)(count * atoi(own_number)));
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    size_t chosen = 0;
    while (strcmp(modes[chosen].name, argv[1]) != 0) require(++chosen < sizeof modes / sizeof *modes);
    double start = MPI_Wtime();
    modes[chosen].run();
    if (rank == 0) printf("%.3f\n", (MPI_Wtime() - start) * 1e6);
    return MPI_Finalize();
}
