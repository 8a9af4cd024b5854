#include "lab.h"

enum { LONG_VECTOR = 10000 };

static void exchange(const double *out, int out_count, int to, double *in, int in_count, int from) {
    MPI_Sendrecv(out, out_count, MPI_DOUBLE, to, 0, in, in_count, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static int part_start(int count, int part, int size) {
    return (int)((long)count * part / size);
}

static void ring(double *data, double *spare, int count, int rank, int size) {
    for (int step = 0; step < 2 * (size - 1); step++) {
        int out = (rank - step + 2 * size) % size, in = (out + size - 1) % size;
        int out_start = part_start(count, out, size), in_start = part_start(count, in, size);
        int in_count = part_start(count, in + 1, size) - in_start;
        exchange(data + out_start, part_start(count, out + 1, size) - out_start, (rank + 1) % size, spare, in_count,
                 (rank + size - 1) % size);
        for (int i = 0; i < in_count; i++) data[in_start + i] = spare[i] + (step < size - 1 ? data[in_start + i] : 0);
    }
}

void allreduce(double *data, double *spare, int count, int rank, int size) {
    if (count >= LONG_VECTOR) ring(data, spare, count, rank, size);
    for (int distance = 1; count < LONG_VECTOR && distance < size; distance *= 2) {
        exchange(data, count, rank ^ distance, spare, count, rank ^ distance);
        for (int i = 0; i < count; i++) data[i] += spare[i];
    }
}
