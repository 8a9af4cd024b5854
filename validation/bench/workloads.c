/* Live programs for the table of targets.
 * usage: workloads compute STEPS SWEEPS   each step relaxes a private array, swaps its ends, and sums over all ranks
 *        workloads halo STEPS             each rank exchanges faces of uneven sizes with its six neighbours */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 4096, FACES = 6, SHORTEST_FACE = 1 << 10, LONGEST_FACE = 64 << 10 };

static int rank, size;

static void compute(int steps, int sweeps) {
    static double cells[CELLS + 2];
    double total = 0;
    for (int i = 0; i <= CELLS + 1; i++) cells[i] = (rank + i) % 17;
    for (int step = 0; step < steps; step++) {
        for (int sweep = 0; sweep < sweeps + rank % 4; sweep++)
            for (int i = 1; i <= CELLS; i++) cells[i] = (cells[i - 1] + cells[i] + cells[i + 1]) / 3;
        MPI_Sendrecv(&cells[CELLS], 1, MPI_DOUBLE, (rank + 1) % size, 0, &cells[0], 1, MPI_DOUBLE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(&cells[1], &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        if (rank == 0) printf("step %d: %.17g at %.12f s\n", step, total, MPI_Wtime());
    }
}

static int face_bytes(int sender, int face) {
    unsigned mixed = (unsigned)(sender * FACES + face) * 2654435761U;
    return SHORTEST_FACE + (int)((mixed >> 8) % (LONGEST_FACE - SHORTEST_FACE));
}

static void halo(int steps) {
    static char out[LONGEST_FACE], in[FACES][LONGEST_FACE];
    int sides[3] = {0}, wraps[3] = {1, 1, 1};
    MPI_Comm grid = MPI_COMM_NULL;
    MPI_Dims_create(size, 3, sides);
    MPI_Cart_create(MPI_COMM_WORLD, 3, sides, wraps, 0, &grid);
    for (int step = 0; step < steps; step++) {
        MPI_Request requests[2 * FACES];
        MPI_Status statuses[2 * FACES];
        for (int face = 0, from = 0, to = 0; face < FACES; face++) {
            MPI_Cart_shift(grid, face / 2, face % 2 ? 1 : -1, &from, &to);
            MPI_Irecv(in[face], face_bytes(from, face), MPI_BYTE, from, face, grid, &requests[face]);
            MPI_Isend(out, face_bytes(rank, face), MPI_BYTE, to, face, grid, &requests[FACES + face]);
        }
        MPI_Waitall(2 * FACES, requests, statuses);
    }
    MPI_Comm_free(&grid);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc == 4 && strcmp(argv[1], "compute") == 0)
        compute((int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10));
    else if (argc == 3 && strcmp(argv[1], "halo") == 0)
        halo((int)strtol(argv[2], NULL, 10));
    else
        MPI_Abort(MPI_COMM_WORLD, 2);
    return MPI_Finalize();
}
