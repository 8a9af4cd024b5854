/* Bounces 4 MiB of GPU memory between ranks 0 and 1. An ordinary program for a CUDA-aware MPI. */
#include <cstdio>
#include <mpi.h>

int main(int argc, char **argv) {
    enum { BYTES = 4 << 20 };
    int rank, gpus;
    char *buffer, last;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    cudaGetDeviceCount(&gpus);
    cudaSetDevice(rank % gpus);
    cudaMalloc(&buffer, BYTES);
    cudaMemset(buffer, 'a' + rank, BYTES);
    cudaDeviceSynchronize();
    MPI_Barrier(MPI_COMM_WORLD);

    double start = MPI_Wtime();
    if (rank == 0) MPI_Send(buffer, BYTES, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    if (rank < 2) MPI_Recv(buffer, BYTES, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(buffer, BYTES, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    double one_way = (MPI_Wtime() - start) / 2;

    cudaMemcpy(&last, buffer + BYTES - 1, 1, cudaMemcpyDeviceToHost);
    if (rank == 0) printf("'%c' came back; 4 MiB took %.1f us each way\n", last, one_way * 1e6);
    return MPI_Finalize();
}
