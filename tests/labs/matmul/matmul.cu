#include "lab.h"

void by_mpi(const problem &p) {
    for (int step = 0, held = p.rank; step < p.size; step++) {
        int coming = (held + p.size - 1) % p.size;
        multiply(held, 0);
        if (step < p.size - 1)
            MPI_Sendrecv(block(p, held), p.block_floats, MPI_FLOAT, (p.rank + 1) % p.size, 0, block(p, coming),
                         p.block_floats, MPI_FLOAT, (p.rank + p.size - 1) % p.size, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
        held = coming;
    }
}

/* Each block comes from the GPU in its owner's seat, among the `seats` around this rank. */
static void fetch_and_multiply(const problem &p, int seats) {
    cudaStream_t fetches;
    cudaEvent_t fetched;
    cudaStreamCreateWithFlags(&fetches, cudaStreamNonBlocking);
    cudaEventCreate(&fetched);
    for (int step = 1; step < p.size; step++) {
        int owner = (p.rank + step) % p.size, holder = p.rank - p.rank % seats + owner % seats;
        if (holder != p.rank)
            nvshmemx_getmem_on_stream(block(p, owner), block(p, owner), p.block_floats * sizeof(float), holder,
                                      fetches);
        cudaEventRecord(fetched, fetches);
        cudaStreamWaitEvent(0, fetched, 0);
        multiply(owner, 0);
    }
}

void by_nvshmem(const problem &p) {
    multiply(p.rank, 0);
    fetch_and_multiply(p, p.size);
}

void by_both(const problem &p) {
    multiply(p.rank, 0);
    for (int distance = p.gpus_in_node; distance < p.size; distance += p.gpus_in_node) {
        int to = (p.rank + distance) % p.size, from = (p.rank + p.size - distance) % p.size;
        MPI_Sendrecv(block(p, p.rank), p.block_floats, MPI_FLOAT, to, 0, block(p, from), p.block_floats, MPI_FLOAT,
                     from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    fetch_and_multiply(p, p.gpus_in_node);
}
