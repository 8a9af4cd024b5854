#include "lab.h"

/* Z order: the rank's odd bits are the row, and its even bits the column. */
int place_of(int rank) {
    int row = 0, column = 0;
    for (int bit = 0; 1 << bit < ACROSS; bit++) {
        column |= (rank >> 2 * bit & 1) << bit;
        row |= (rank >> (2 * bit + 1) & 1) << bit;
    }
    return row * ACROSS + column;
}

void total(int *counts, int *spare, int length, int rank) {
    MPI_Reduce(rank == 0 ? MPI_IN_PLACE : counts, rank == 0 ? counts : spare, length, MPI_INT, MPI_SUM, 0,
               MPI_COMM_WORLD);
}
