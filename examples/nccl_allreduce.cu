/* Sums a vector over all GPUs, one for each rank. An ordinary NCCL program; its argument is the size in MiB. */
#include <cstdio>
#include <cstdlib>
#include <mpi.h>
#include <nccl.h>

__global__ void fill(float *vector, size_t length, float value) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x) vector[i] = value;
}

int main(int argc, char **argv) {
    int rank, size, gpus;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    cudaGetDeviceCount(&gpus);
    cudaSetDevice(rank % gpus);

    ncclUniqueId id;
    ncclComm_t comm;
    if (rank == 0) ncclGetUniqueId(&id);
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
    ncclCommInitRank(&comm, size, id, rank);

    size_t mebibytes = argc > 1 ? strtoul(argv[1], nullptr, 10) : 1, length = (mebibytes << 20) / sizeof(float);
    float *vector, sum, milliseconds;
    cudaEvent_t start, end;
    cudaMalloc(&vector, length * sizeof(float));
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    fill<<<256, 256>>>(vector, length, rank + 1);
    ncclAllReduce(vector, vector, 1, ncclFloat, ncclMax, comm, 0); /* lines the GPUs up */
    cudaEventRecord(start);
    ncclAllReduce(vector, vector, length, ncclFloat, ncclSum, comm, 0);
    cudaEventRecord(end);

    cudaMemcpy(&sum, vector + length - 1, sizeof sum, cudaMemcpyDeviceToHost);
    cudaEventElapsedTime(&milliseconds, start, end);
    if (rank == 0)
        printf("the sum is %.0f; %zu MiB on %d GPUs took %.2f us\n", sum, mebibytes, size, milliseconds * 1e3);
    ncclCommDestroy(comm);
    return MPI_Finalize();
}
