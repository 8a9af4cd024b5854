/* Events, and the program's functions on streams. */
#include "api/cuda/runtime.h"
#include "api/rank/clock.h"

#include <stdlib.h>

/* An event that has been destroyed serves for another, so a stream can always still write to it. */
struct CUevent_st {
    cudaEvent_t self; /* NULL while it is unused */
    cudaEvent_t next_unused;
    unsigned flags;
    uint64_t recordings;
    rs_mark mark;
    rs_time time;
};

typedef struct recording {
    cudaEvent_t event;
    uint64_t number;
} recording;

typedef struct callback {
    cudaHostFn_t plain;
    cudaStreamCallback_t with_status;
    cudaStream_t stream;
    void *data;
} callback;

static cudaEvent_t unused_events;

static cudaError_t check_event(cudaEvent_t event) {
    if (event && event->self == event) return cudaSuccess;
    return rs_cuda_refuse(cudaErrorInvalidResourceHandle, "the event has been destroyed, or never been created");
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    RS_CUDA_CALL();
    cudaEvent_t made = unused_events ? unused_events : rs_insist(calloc(1, sizeof *made));
    unused_events = made->next_unused;
    *made = (struct CUevent_st){.self = made, .flags = flags, .recordings = made->recordings + 1};
    *event = made;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    RS_CUDA_CALL();
    if (check_event(event)) return cudaErrorInvalidResourceHandle;
    event->self = NULL;
    event->next_unused = unused_events;
    unused_events = event;
    return cudaSuccess;
}

static void record(void *arguments) {
    const recording *self = arguments;
    if (self->event->recordings == self->number) self->event->time = rs_clock_now();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    RS_CUDA_CALL();
    rs_stream *found = rs_stream_of(stream);
    if (!found || check_event(event)) return cudaErrorInvalidResourceHandle;
    rs_begin_submitting();
    event->mark = rs_stream_add(found, record, &(recording){event, ++event->recordings}, sizeof(recording));
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    RS_CUDA_CALL();
    if (check_event(event)) return cudaErrorInvalidResourceHandle;
    rs_mark_await(event->mark);
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    RS_CUDA_CALL();
    return check_event(event) ? cudaErrorInvalidResourceHandle : rs_mark_query(event->mark);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    RS_CUDA_CALL();
    if (check_event(start) || check_event(end)) return cudaErrorInvalidResourceHandle;
    if ((start->flags | end->flags) & cudaEventDisableTiming || !start->mark.stream || !end->mark.stream)
        return rs_cuda_refuse(cudaErrorInvalidResourceHandle,
                              "both events must have been recorded, and without cudaEventDisableTiming");
    if (rs_mark_query(start->mark) || rs_mark_query(end->mark))
        return rs_cuda_refuse(cudaErrorNotReady, "the events have not happened yet; call cudaEventSynchronize first");
    *milliseconds = (float)(rs_time_us(end->time - start->time) / 1000);
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags RS_UNUSED) {
    RS_CUDA_CALL();
    rs_stream *found = rs_stream_of(stream);
    if (!found || check_event(event)) return cudaErrorInvalidResourceHandle;
    rs_begin_submitting();
    rs_stream_wait_for(found, event->mark);
    return cudaSuccess;
}

/* The function's work takes no time, but its sleeps do. */
static void call_back(void *arguments) {
    const callback *self = arguments;
    if (self->plain)
        self->plain(self->data);
    else
        self->with_status(self->stream, cudaSuccess, self->data);
    rs_client_ask(&(rs_request){.kind = RS_REQUEST_TICK});
}

static cudaError_t add_callback(callback added) {
    rs_stream *found = rs_stream_of(added.stream);
    if (!found) return cudaErrorInvalidResourceHandle;
    if (!added.plain && !added.with_status) return rs_cuda_refuse(cudaErrorInvalidValue, "the function is NULL");
    rs_begin_submitting();
    rs_stream_add(found, call_back, &added, sizeof added);
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    RS_CUDA_CALL();
    return add_callback((callback){function, NULL, stream, data});
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags RS_UNUSED) {
    RS_CUDA_CALL();
    return add_callback((struct callback){NULL, callback, stream, data});
}
