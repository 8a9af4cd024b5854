/* NVSHMEM from the host, on streams, and from threads, warps and blocks. */
#include "check.cuh"

#include <nvshmem.h>
#include <nvshmemx.h>

enum { THREADS = 64, BLOCKS = 2, LENGTH = THREADS * BLOCKS };

static int me, pes, left, right;
static int *source, *dest;
static uint64_t *signals;

static void from_the_host() {
    nvshmem_int_put(dest, source, LENGTH, right);
    nvshmem_barrier_all();
    CHECK(all_are(dest, LENGTH, left + 1) && nvshmem_int_g(source, right) == right + 1);
    nvshmem_barrier_all();
    nvshmem_int_sum_reduce(NVSHMEM_TEAM_WORLD, dest, source, LENGTH);
    CHECK(all_are(dest, LENGTH, pes * (pes + 1) / 2));
}

static void on_a_stream() {
    nvshmemx_int_put_signal_on_stream(dest, source, LENGTH, signals, 1, NVSHMEM_SIGNAL_SET, left, 0);
    nvshmemx_signal_wait_until_on_stream(signals, NVSHMEM_CMP_EQ, 1, 0);
    CHECK(all_are(dest, LENGTH, right + 1));
    nvshmemx_barrier_all_on_stream(0);
    nvshmemx_int_fcollect_on_stream(NVSHMEM_TEAM_WORLD, dest, source, 1, 0);
    CHECK(on_host(dest, pes).back() == pes);
}

/* Each block waits for the other block of its neighbour, so they must all be running at once. */
__global__ void exchange(int *dest, const int *source, uint64_t *signals, int left, int right) {
    unsigned own = blockIdx.x * THREADS, other = (BLOCKS - 1 - blockIdx.x) * THREADS;
    nvshmemx_int_put_signal_nbi_block(dest + other, source, THREADS, &signals[other / THREADS], 1, NVSHMEM_SIGNAL_ADD,
                                      right);
    nvshmem_signal_wait_until(&signals[blockIdx.x], NVSHMEM_CMP_GE, 1);
    CHECK(dest[own + threadIdx.x] == left + 1);
}

__global__ void by_threads_and_warps(int *dest, const int *source, int left, int right) {
    unsigned warp = threadIdx.x / 32 * 32;
    nvshmem_int_p(&dest[threadIdx.x], (int)threadIdx.x, right);
    nvshmem_int_atomic_add(&dest[THREADS], 1, 0);
    nvshmemx_barrier_all_block();
    CHECK(dest[threadIdx.x] == (int)threadIdx.x && nvshmem_int_g(&dest[THREADS], 0) == THREADS * nvshmem_n_pes());
    __syncthreads();
    nvshmemx_int_get_warp(dest + warp, source, 32, left);
    CHECK(dest[threadIdx.x] == left + 1);
    nvshmemx_sync_all_block();
    nvshmemx_int_max_reduce_block(NVSHMEM_TEAM_WORLD, dest, source, THREADS);
    CHECK(dest[threadIdx.x] == nvshmem_n_pes());
}

__global__ void store_directly(int *dest, int value, int pe) {
    if (int *theirs = (int *)nvshmem_ptr(dest, pe))
        *theirs = value;
    else
        nvshmem_int_p(dest, value, pe);
}

static void in_kernels() {
    void *arguments[] = {&dest, &source, &signals, &left, &right};
    SUCCEEDS(nvshmemx_collective_launch((const void *)exchange, BLOCKS, THREADS, arguments, 0, 0));
    SUCCEEDS(cudaMemsetAsync(dest, 0, LENGTH * sizeof(int)));
    nvshmemx_barrier_all_on_stream(0);
    by_threads_and_warps<<<1, THREADS>>>(dest, source, left, right);
    nvshmemx_barrier_all_on_stream(0);
    store_directly<<<1, 1>>>(dest, -me, right);
    nvshmemx_barrier_all_on_stream(0);
    CHECK(all_are(dest, 1, -left));
    int *theirs = (int *)nvshmem_ptr(source, right);
    CHECK(!theirs || all_are(theirs, LENGTH, right + 1));
}

static void in_teams() {
    nvshmem_team_t evens;
    SUCCEEDS(nvshmem_team_split_strided(NVSHMEM_TEAM_WORLD, 0, 2, (pes + 1) / 2, nullptr, 0, &evens));
    CHECK((evens == NVSHMEM_TEAM_INVALID) == me % 2);
    if (evens == NVSHMEM_TEAM_INVALID) return;
    nvshmem_int_broadcast(evens, dest, source, LENGTH, nvshmem_team_n_pes(evens) - 1);
    CHECK(all_are(dest, LENGTH, (pes - 1) / 2 * 2 + 1));
    nvshmem_team_destroy(evens);
}

int main() {
    nvshmem_init();
    SUCCEEDS(cudaSetDevice(nvshmem_team_my_pe(NVSHMEMX_TEAM_NODE)));
    me = nvshmem_my_pe();
    pes = nvshmem_n_pes();
    left = (me + pes - 1) % pes;
    right = (me + 1) % pes;
    source = (int *)nvshmem_malloc(2 * LENGTH * sizeof(int));
    dest = source + LENGTH;
    SUCCEEDS(cudaMemcpy(source, std::vector<int>(LENGTH, me + 1).data(), LENGTH * sizeof(int), cudaMemcpyHostToDevice));
    for (auto test : {from_the_host, on_a_stream, in_kernels, in_teams}) {
        signals = (uint64_t *)nvshmem_calloc(BLOCKS, sizeof(uint64_t));
        test();
        nvshmem_free(signals);
    }
    nvshmem_finalize();
    if (me == 0) puts("ok");
}
