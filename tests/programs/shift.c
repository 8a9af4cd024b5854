/* Every rank sends 10 MB to the fifth after it, and prints how many microseconds its receive took. */
#include <mpi.h>
#include <stdio.h>

enum { BYTES = 10000000, DISTANCE = 5 };

static char out[BYTES], in[BYTES];

int main(int argc, char **argv) {
    int rank = 0, size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double start = MPI_Wtime();
    MPI_Sendrecv(out, BYTES, MPI_BYTE, (rank + DISTANCE) % size, 0, in, BYTES, MPI_BYTE, MPI_ANY_SOURCE, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("%f\n", (MPI_Wtime() - start) * 1e6);
    return MPI_Finalize();
}
