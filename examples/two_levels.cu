/* A sum over all GPUs in three steps: NVSHMEM inside each node, MPI between the nodes, and NVSHMEM again. */
#include <cstdio>
#include <mpi.h>
#include <nvshmem.h>
#include <nvshmemx.h>

enum { LENGTH = 4096, THREADS = 256 };

__global__ void fill(float *vector, float value) {
    vector[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

int main(int argc, char **argv) {
    int rank, size, seat;
    MPI_Comm node, same_seat;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &seat);
    MPI_Comm_split(MPI_COMM_WORLD, seat, rank, &same_seat);
    cudaSetDevice(seat);

    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    attributes.mpi_comm = &node; /* so each node is an NVSHMEM job of its own */
    nvshmemx_init_attr(NVSHMEMX_INIT_WITH_MPI_COMM, &attributes);
    float *own = (float *)nvshmem_malloc(2 * LENGTH * sizeof(float)), *sum = own + LENGTH, last;

    fill<<<LENGTH / THREADS, THREADS>>>(own, rank + 1);
    nvshmemx_float_sum_reduce_on_stream(NVSHMEM_TEAM_WORLD, sum, own, LENGTH, 0);
    cudaDeviceSynchronize();
    if (seat == 0) MPI_Allreduce(sum, own, LENGTH, MPI_FLOAT, MPI_SUM, same_seat);
    nvshmem_float_broadcast(NVSHMEM_TEAM_WORLD, sum, own, LENGTH, 0);

    cudaMemcpy(&last, sum + LENGTH - 1, sizeof last, cudaMemcpyDeviceToHost);
    if (rank == size - 1) printf("the sum over %d GPUs is %.0f\n", size, last);
    nvshmem_free(own);
    nvshmem_finalize();
    return MPI_Finalize();
}
