/* The start of every call, its errors, and the calls that concern no communicator. */
#include "api/nccl/library.h"

#include <stdarg.h>
#include <stdio.h>

static char last_reason[256];

cudaError_t rs_nccl_enter(const char *call) {
    static bool started;
    cudaError_t error = rs_cuda_enter(call);
    if (!started && !error) rs_client_start(RS_API_NCCL);
    started |= !error;
    return error;
}

ncclResult_t rs_nccl_refuse(ncclResult_t result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started */
    vsnprintf(last_reason, sizeof last_reason, format, arguments);
    va_end(arguments);
    char subject[sizeof last_reason];
    snprintf(subject, sizeof subject, "%s %s", rs_client_call(), format);
    rs_say_once(subject, "rank %d: %s gives %s: %s", rs_client_record()->rank, rs_client_call(),
                ncclGetErrorString(result), last_reason);
    return result;
}

/* nccl-tests has a weak one of its own, which would hide this anyway. */
const char *ncclGetLastError(ncclComm_t comm RS_UNUSED) {
    return last_reason;
}

const char *ncclGetErrorString(ncclResult_t result) {
    static const char *const texts[ncclNumResults] = {
        "no error",         "unhandled cuda error", "unhandled system error", "internal error",
        "invalid argument", "invalid usage",        "remote error",           "operation in progress"};
    return (unsigned)result < ncclNumResults ? texts[result] : "unknown result code";
}

ncclResult_t ncclGetVersion(int *version) {
    *version = NCCL_VERSION_CODE;
    return ncclSuccess;
}

ncclResult_t ncclMemAlloc(void **pointer, size_t bytes) {
    RS_NCCL_CALL();
    if (cudaMalloc(pointer, bytes)) return ncclUnhandledCudaError;
    if (*pointer) rs_map_for_peers(*pointer);
    return ncclSuccess;
}

ncclResult_t ncclMemFree(void *pointer) {
    return cudaFree(pointer) ? ncclUnhandledCudaError : ncclSuccess;
}
