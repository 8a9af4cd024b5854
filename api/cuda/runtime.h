/* What the files of the CUDA runtime share, and what NCCL and NVSHMEM build on. A device is CUDA's number for one of
 * the GPUs that the program can see. */
#pragma once

#include "api/rank/client.h"
#include "api/rank/regions.h"
#include "api/rank/strand.h"
#include "cuda_runtime_api.h"
#include "ranksim/device.h"

#define RS_UNUSED __attribute__((unused))

enum { RS_MOST_BLOCK_THREADS = 1024, RS_MOST_SHARED_BYTES = 227 << 10 };

/* errors.c */

/** The first statement of a call. It returns from the call if there is no GPU. */
#define RS_CUDA_CALL()                                                                                                 \
    const cudaError_t entered_ __attribute__((cleanup(rs_cuda_leave))) = rs_cuda_enter(__func__);                      \
    if (entered_ != cudaSuccess) return entered_

cudaError_t rs_cuda_enter(const char *call);
void rs_cuda_leave(const cudaError_t *entered);

/** Make @p error the last one, and say why on stderr, since its code alone seldom does. @return @p error. */
cudaError_t rs_cuda_refuse(cudaError_t error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/** The same, without a word, for errors that programs expect. */
cudaError_t rs_cuda_note(cudaError_t error);

/* devices.c */

/** @return how many there are. */
int rs_find_devices(void);
int rs_current_device(void);
bool rs_has_chosen_device(void);
cudaError_t rs_check_device(int device);
rs_memory rs_device_memory(int device);
int rs_device_of(rs_memory memory);
/** Whether the program has let either of two GPUs reach the other. */
bool rs_peer_access_is_on(rs_memory a, rs_memory b);
int rs_blocks_per_multiprocessor(int threads, size_t shared);

/* memory.c */

/** Whether its contents are of no account, in a run that only times large buffers. */
bool rs_is_hollow(const rs_region *region);
/** Give the real memory of a hollow region back. */
void rs_drain_region(const rs_region *region);
/** Take note of a region that the caller has the memory for, or is done with. */
void rs_adopt_region(rs_region region);
void rs_forget_region(const rs_region *region);
void rs_free_device_regions(int device);

/* variables.c */

/** Give the device's variables, which all have one address, the values that they have on @p device. */
void rs_use_variables_of(int device);
/** The device's variable that holds @p address; an empty span if there is none. */
rs_span rs_variable_at(const void *address);

/* A block's shared memory, while another block has the addresses. */
typedef struct rs_shared_copy {
    size_t dynamic_bytes, variables;
    char *saved;
} rs_shared_copy;

void rs_use_shared_memory(rs_shared_copy *block);
void rs_release_shared_memory(rs_shared_copy *block);

/* streams.c */

typedef struct CUstream_st rs_stream;

/* A place in a stream's work. All zeros is one that has been reached. */
typedef struct rs_mark {
    rs_stream *stream;
    uint64_t tasks;
} rs_mark;

/** NULL, with the last error set, for an invalid handle. The special handles stand for streams of @p device. */
rs_stream *rs_stream_on(cudaStream_t handle, int device);
int rs_stream_device(const rs_stream *stream);

/** Take the time of a call that gives streams work, and catch up with them. This comes before any of the next three. */
void rs_begin_submitting(void);
/** Have the stream call @p run with a copy of @p arguments. It must be parked when it ends: not ahead of the engine. */
rs_mark rs_stream_add(rs_stream *stream, void (*run)(void *arguments), const void *arguments, size_t bytes);
void rs_stream_wait_for(rs_stream *stream, rs_mark mark);
/** After all that is on the stream now, and all that this must wait for. */
rs_mark rs_stream_end(rs_stream *stream);

void rs_mark_await(rs_mark mark);
/** cudaSuccess, or after a moment cudaErrorNotReady. */
cudaError_t rs_mark_query(rs_mark mark);
void rs_device_await(int device);

static inline rs_stream *rs_stream_of(cudaStream_t handle) {
    return rs_stream_on(handle, rs_current_device());
}

/* launch.c */

cudaError_t rs_launch_by_address(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                                 cudaStream_t stream, bool cooperative);
/** On a stream: the time that it takes to start a kernel of @p api. */
void rs_pay_for_launch(rs_api api, rs_memory memory);
