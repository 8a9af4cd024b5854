/* Heat spreads round a ring that is cut among the ranks. A plain MPI program; its argument is the number of steps. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 4096, ROWS = 8 };

/* The first and the last row are the neighbours'. */
static double heat[ROWS + 2][WIDTH], next[ROWS + 2][WIDTH];

static void swap_edges(int above, int below) {
    MPI_Sendrecv(heat[1], WIDTH, MPI_DOUBLE, above, 0, heat[ROWS + 1], WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(heat[ROWS], WIDTH, MPI_DOUBLE, below, 1, heat[0], WIDTH, MPI_DOUBLE, above, 1, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static double spread(void) {
    double total = 0;
    for (int row = 1; row <= ROWS; row++)
        for (int i = 0; i < WIDTH; i++) next[row][i] = (heat[row - 1][i] + 2 * heat[row][i] + heat[row + 1][i]) / 4;
    for (int row = 1; row <= ROWS; row++)
        for (int i = 0; i < WIDTH; i++) total += heat[row][i] = next[row][i];
    return total;
}

int main(int argc, char **argv) {
    int rank, size;
    double total = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    heat[1][0] = rank == 0 ? 100 : 0;
    for (long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 4; steps > 0; steps--) {
        swap_edges((rank + size - 1) % size, (rank + 1) % size);
        double own = spread();
        MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0) printf("the total heat is still %.1f\n", total);
    MPI_Finalize();
    return 0;
}
