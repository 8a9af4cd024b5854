/* The language of kernels. */
#include "check.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_reduce.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <nvtx3/nvToolsExt.h>

namespace cg = cooperative_groups;

__constant__ int offsets[2];
__device__ unsigned long long visits;

__global__ void visit(int *cells) {
    dim3 at(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z);
    cells[(at.z * gridDim.y * blockDim.y + at.y) * gridDim.x * blockDim.x + at.x] += offsets[1];
    asm volatile("red.global.add.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(&visits)), "l"(1ULL) : "memory");
}

static void grids_and_variables() {
    enum { CELLS = 2 * 3 * 4 * 5 * 3 * 2 };
    int *cells = on_device(std::vector<int>(CELLS)), values[2] = {0, 7};
    unsigned long long count = 0;
    SUCCEEDS(cudaMemcpyToSymbol(offsets, values, sizeof values));
    visit<<<{2, 3, 4}, dim3(5, 3, 2)>>>(cells);
    SUCCEEDS(cudaMemcpyFromSymbol(&count, visits, sizeof count));
    CHECK(all_are(cells, CELLS, 7) && count == CELLS);
}

template <class T, int THREADS> __global__ void reverse_twice(T *values) {
    __shared__ T fixed[THREADS];
    extern __shared__ int dynamic[];
    T *own = &values[blockIdx.x * THREADS + threadIdx.x];
    fixed[threadIdx.x] = *own;
    __syncthreads();
    dynamic[threadIdx.x] = (int)fixed[THREADS - 1 - threadIdx.x] + 1;
    CHECK(__syncthreads_count(threadIdx.x % 2) == THREADS / 2);
    *own = (T)dynamic[THREADS - 1 - threadIdx.x];
}

static void shared_memory() {
    std::vector<double> values(300);
    for (size_t i = 0; i < values.size(); i++) values[i] = (double)i;
    double *device = on_device(values);
    reverse_twice<double, 100><<<3, 100, 100 * sizeof(int)>>>(device);
    for (double &value : values) value++;
    CHECK(on_host(device, 300) == values);
}

__global__ void warps() {
    int lane = (int)threadIdx.x % 32, sum = lane;
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
    CHECK(sum == 496 && __shfl_sync(~0U, lane * 0.5, 3, 8) == (lane / 8 * 8 + 3) * 0.5);
    CHECK(__shfl_up_sync(~0U, lane, 2) == (lane < 2 ? lane : lane - 2));
    CHECK(__shfl_down_sync(~0U, lane, 2) == (lane > 29 ? lane : lane + 2));
    CHECK(__ballot_sync(~0U, lane < 4) == 0xf && __any_sync(~0U, lane == 9) && !__all_sync(~0U, lane > 0));
    if (lane % 2) CHECK(__ballot_sync(0xaaaaaaaa, lane < 4) == 0xa);
    CHECK(cg::reduce(cg::tiled_partition<4>(cg::this_thread_block()), 1, cg::plus<int>()) == 4);
}

/* Old code leaves out __syncwarp, and counts on the lanes of a warp reading together and then writing together. */
__global__ void in_lockstep() {
    __shared__ volatile int sums[32];
    int lane = (int)threadIdx.x;
    sums[lane] = 1;
    for (int distance = 1; distance < 32; distance *= 2)
        if (lane >= distance) sums[lane] += sums[lane - distance];
    __syncwarp();
    CHECK(sums[lane] == lane + 1);
    for (int distance = 16; distance > 0; distance /= 2) {
        int other = sums[lane ^ distance];
        sums[lane] += other;
    }
    CHECK(sums[lane] == 32 * 33 / 2);
}

__global__ void atomics(int *results, float *real) {
    int number = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    atomicMax(&results[0], number);
    if (atomicCAS(&results[1], 0, 1) == 0) atomicSub(&results[2], 1);
    atomicAdd(real, 0.5F);
}

__global__ void reduce_blocks(int *sums) {
    using reducer = cub::BlockReduce<int, 16, cub::BLOCK_REDUCE_WARP_REDUCTIONS, 6>;
    __shared__ reducer::TempStorage storage;
    int sum = reducer(storage).Sum((int)threadIdx.y);
    if (threadIdx.x + threadIdx.y == 0) sums[blockIdx.x] = sum;
}

static void reductions() {
    int *results = on_device(std::vector<int>(3));
    float *real = on_device(std::vector<float>(1));
    atomics<<<5, 70>>>(results, real);
    CHECK(on_host(results, 3) == (std::vector<int>{349, 1, -1}) && all_are(real, 1, 175.0F));
    reduce_blocks<<<3, dim3(16, 6)>>>(results);
    CHECK(all_are(results, 3, 16 * 15));
}

/* Ties round to even: a half has 11 significant bits and a brain float 8. */
__global__ void narrow_floats() {
    CHECK(__half2float(__float2half(2049.0F)) == 2048 && __half2float(__float2half(2051.0F)) == 2052);
    CHECK(__hisinf(__hadd(__float2half(60000.0F), __float2half(60000.0F))));
    CHECK(__bfloat162float(__float2bfloat16(257.0F)) == 256);
    CHECK(__high2float(__hmul2(__floats2half2_rn(1, 3), __floats2half2_rn(1, 0.5F))) == 1.5F);
}

__global__ void rotate(int *values, int turns) {
    __shared__ int held;
    for (int turn = 0; turn < turns; turn++) {
        if (threadIdx.x == 0) held = values[(blockIdx.x + 1) % gridDim.x];
        cg::this_grid().sync();
        if (threadIdx.x == 1) values[blockIdx.x] = held;
        cg::this_grid().sync();
    }
}

static void grid_barriers() {
    int *values = on_device(std::vector<int>{0, 1, 2, 3}), turns = 3;
    void *arguments[] = {&values, &turns};
    SUCCEEDS(cudaLaunchCooperativeKernel((void *)rotate, 4, 40, arguments, 0, 0));
    CHECK(on_host(values, 4) == (std::vector<int>{3, 0, 1, 2}));
}

__global__ void say(const char *, int length) {
    printf("%.*s\n", length, "okay");
}

int main() {
    nvtxRangePushA("all");
    grids_and_variables();
    shared_memory();
    warps<<<2, 64>>>();
    in_lockstep<<<1, 32>>>();
    reductions();
    narrow_floats<<<1, 1>>>();
    grid_barriers();
    say<<<1, 1>>>(nullptr, 2);
    nvtxRangePop();
    return cudaDeviceSynchronize() || cudaGetLastError();
}
