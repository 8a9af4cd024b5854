/* Launches: from a kernel's function with its arguments to a task on a stream. */
#include "api/cuda/kernels/grid.h"
#include "api/rank/system.h"

#include <limits.h>
#include <stdlib.h>

typedef struct introduction {
    const void *kernel;
    void (*call)(const void *kernel, void **arguments);
} introduction;

static RS_PER_THREAD ranksim_kernel prepared;
static introduction *introductions;
static size_t introduction_count;

void ranksim_cuda_prepare(ranksim_kernel kernel) {
    if (prepared.run) {
        rs_client_enter(prepared.name);
        rs_client_fail("a kernel was called like a function; launch it with <<<blocks, threads>>>");
    }
    prepared = kernel;
}

static const introduction *find_introduction(const void *kernel) {
    for (size_t i = 0; i < introduction_count; i++)
        if (introductions[i].kernel == kernel) return &introductions[i];
    return NULL;
}

void ranksim_cuda_introduce(const void *kernel, void (*call)(const void *kernel, void **arguments)) {
    rs_client_enter("");
    if (!find_introduction(kernel)) {
        introductions = rs_insist(reallocarray(introductions, introduction_count + 1, sizeof *introductions));
        introductions[introduction_count++] = (introduction){kernel, call};
    }
    rs_client_leave(NULL);
}

static cudaError_t check_shape(const rs_launch_shape *shape) {
    dim3 grid = shape->grid, block = shape->block;
    uint64_t threads = (uint64_t)block.x * block.y * block.z, blocks = (uint64_t)grid.x * grid.y * grid.z;
    /* Programs launch empty grids for empty arrays, and ignore the error. */
    if (blocks == 0) return rs_cuda_note(cudaErrorInvalidConfiguration);
    if (threads == 0 || threads > RS_MOST_BLOCK_THREADS || block.x > threads || block.y > threads || block.z > 64)
        return rs_cuda_refuse(cudaErrorInvalidConfiguration,
                              "a block has %u x %u x %u threads, but must have from 1 to %d, and a depth of at most 64",
                              block.x, block.y, block.z, RS_MOST_BLOCK_THREADS);
    if (grid.x > INT_MAX || grid.y > USHRT_MAX || grid.z > USHRT_MAX)
        return rs_cuda_refuse(cudaErrorInvalidConfiguration,
                              "the grid has %u x %u x %u blocks, but must have from 1 to %d x %d x %d", grid.x, grid.y,
                              grid.z, INT_MAX, USHRT_MAX, USHRT_MAX);
    if (shape->shared > RS_MOST_SHARED_BYTES)
        return rs_cuda_refuse(cudaErrorInvalidValue, "%zu B of shared memory is over the limit of %d B", shape->shared,
                              RS_MOST_SHARED_BYTES);
    if (shape->cooperative && blocks > rs_most_resident_blocks(shape))
        return rs_cuda_refuse(cudaErrorCooperativeLaunchTooLarge,
                              "the grid has %llu blocks, but the GPU holds %llu at once", (unsigned long long)blocks,
                              (unsigned long long)rs_most_resident_blocks(shape));
    return cudaSuccess;
}

static void run_launch(void *launch) {
    const rs_launch *self = launch;
    rs_run_grid(self);
    self->kernel.destroy(self->kernel.closure);
}

static cudaError_t launch_prepared(rs_launch_shape shape, cudaStream_t handle) {
    rs_launch launch = {prepared, shape, 0};
    prepared.run = NULL;
    const cudaError_t entered __attribute__((cleanup(rs_cuda_leave))) = rs_cuda_enter(launch.kernel.name);
    if (!launch.kernel.run) rs_client_fail("what was launched is not a __global__ function");
    rs_stream *stream = entered ? NULL : rs_stream_of(handle);
    if (!stream || check_shape(&shape)) {
        launch.kernel.destroy(launch.kernel.closure);
        return cudaPeekAtLastError();
    }
    launch.device = rs_stream_device(stream);
    rs_begin_submitting();
    rs_stream_add(stream, run_launch, &launch, sizeof launch);
    return cudaSuccess;
}

void ranksim_cuda_launch(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
    if (!prepared.run) prepared.name = "<<<>>>";
    launch_prepared((rs_launch_shape){grid, block, shared, false}, stream);
}

cudaError_t rs_launch_by_address(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                                 cudaStream_t stream, bool cooperative) {
    const introduction *known = find_introduction(kernel);
    if (!known)
        rs_client_fail("ranksim does not know the parameters of this kernel; pass the kernel itself, or cast it as "
                       "(void *)kernel in the file that declares it");
    known->call(kernel, arguments);
    return launch_prepared((rs_launch_shape){grid, block, shared, cooperative}, stream);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                             cudaStream_t stream) {
    RS_CUDA_CALL();
    return rs_launch_by_address(kernel, grid, block, arguments, shared, stream, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                                        cudaStream_t stream) {
    RS_CUDA_CALL();
    return rs_launch_by_address(kernel, grid, block, arguments, shared, stream, true);
}

/* A kernel's registers and static shared memory are not known here, so they never limit it. */
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel RS_UNUSED, int threads,
                                                          size_t shared) {
    RS_CUDA_CALL();
    *blocks = rs_blocks_per_multiprocessor(threads, shared);
    return cudaSuccess;
}

void rs_pay_for_launch(rs_api api, rs_memory memory) {
    rs_client_ask(&(rs_request){.kind = RS_REQUEST_KERNEL,
                                .api = api,
                                .memory = memory,
                                .kernel.work = {.launches = true, .block_threads = 1, .blocks = 1}});
}
