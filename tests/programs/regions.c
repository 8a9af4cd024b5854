/* Declared work in nested regions: 30 us for rank 0 and 10 us for the others, and then a barrier. */
#include <mpi.h>
#include <ranksim.h>

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    ranksim_region_begin("step");
    ranksim_region_begin(argc > 1 ? argv[1] : "work");
    ranksim_work(rank == 0 ? 30e-6 : 10e-6);
    ranksim_region_end();
    MPI_Barrier(MPI_COMM_WORLD);
    ranksim_region_end();
    MPI_Finalize();
    return 0;
}
