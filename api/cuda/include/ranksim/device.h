/* What translated CUDA source needs of the library. Programs do not call these themselves. */
#ifndef RANKSIM_DEVICE_H
#define RANKSIM_DEVICE_H

#include "ranksim/driver_types.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A kernel with its arguments. */
typedef struct ranksim_kernel {
    const char *name;
    void (*run)(const void *closure); /* one thread */
    void (*destroy)(void *closure);
    void *closure;
    size_t closure_bytes;
} ranksim_kernel;

/** Calling a kernel's function prepares it, and then it is launched. */
void ranksim_cuda_prepare(ranksim_kernel kernel);
void ranksim_cuda_launch(dim3 grid, dim3 block, size_t shared, cudaStream_t stream);

/** Say how to call @p kernel with the arguments that an array points to. */
void ranksim_cuda_introduce(const void *kernel, void (*call)(const void *kernel, void **arguments));
/** A variable of which each block, or else each GPU, has its own. */
void ranksim_cuda_add_variable(const volatile void *address, size_t bytes, int of_block);
void ranksim_cuda_use_per_thread_stream(void);

/* The rest is for a kernel's threads. */

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
extern char ranksim_cuda_dynamic_shared[];

/** Wait for the rest of the block, or of the grid. @return how many of the block's threads voted yes. */
int ranksim_cuda_block_barrier(int vote);
void ranksim_cuda_grid_barrier(void);

typedef struct ranksim_warp_result {
    uint64_t value;           /* of the lane that was asked for */
    uint32_t present, ballot; /* the lanes that took part, and those whose values were not 0 */
} ranksim_warp_result;

/** Meet the lanes in @p mask; with a mask of 0, whichever lanes do the same before the warp can go no further. */
ranksim_warp_result ranksim_cuda_meet_warp(uint32_t mask, uint64_t value, unsigned source_lane);

/** Let the block's other threads catch up. Outside a kernel, nothing. */
void ranksim_cuda_step(void);
/** An atomic has left this address as it was, which may be a sign of a spin. */
void ranksim_cuda_no_change(const volatile void *address);
void ranksim_cuda_sleep(unsigned nanoseconds);
long long ranksim_cuda_clock(void);
__attribute__((noreturn)) void ranksim_cuda_fail(const char *reason);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
