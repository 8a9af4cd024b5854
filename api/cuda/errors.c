/* The start and end of every call, and its errors. */
#include "api/cuda/runtime.h"
#include "api/rank/system.h"

#include <stdarg.h>
#include <stdio.h>

static RS_PER_THREAD cudaError_t last_error;

__attribute__((constructor)) static void outlive_mpi(void) {
    rs_client_stay();
}

cudaError_t rs_cuda_enter(const char *call) {
    static int devices = -1;
    static bool explained;
    rs_client_enter(call);
    if (rs_strand_current()->lane > 0)
        rs_client_fail("ranksim does not implement calls of the runtime from a kernel or from a stream's callback");
    if (devices < 0) {
        rs_client_start(RS_API_CUDA);
        rs_client_hold_back(1, false);
        devices = rs_find_devices();
    }
    if (!rs_client_is_running()) return rs_cuda_note(cudaErrorCudartUnloading);
    if (devices > 0) return cudaSuccess;
    if (explained) return rs_cuda_note(cudaErrorNoDevice);
    explained = true;
    return rs_cuda_refuse(cudaErrorNoDevice, "%s",
                          rs_client_record()->gpus.count ? "CUDA_VISIBLE_DEVICES names none of the node's GPUs"
                                                         : "the platform has no GPUs; try --platform dgx-h100");
}

void rs_cuda_leave(const cudaError_t *entered RS_UNUSED) {
    rs_client_leave(NULL);
}

cudaError_t rs_cuda_note(cudaError_t error) {
    return last_error = error;
}

cudaError_t rs_cuda_refuse(cudaError_t error, const char *format, ...) {
    static const char *last_format; /* a loop that repeats its mistake is told once */
    if (format == last_format) return rs_cuda_note(error);
    last_format = format;
    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started */
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    fprintf(stderr, "ranksim: rank %d: %s gives %s: %s\n", rs_client_record()->rank, rs_client_call(),
            cudaGetErrorName(error), reason);
    return rs_cuda_note(error);
}

cudaError_t cudaPeekAtLastError(void) {
    return last_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

#define ERROR_ROW(name, value, text) {name, #name, text},
static const struct error {
    cudaError_t code;
    const char *name, *text;
} errors[] = {RANKSIM_CUDA_ERRORS(ERROR_ROW)};

/* The last row stands for any other. */
static const struct error *find_error(cudaError_t code) {
    const struct error *row = errors;
    while (row->code != code && row->code != cudaErrorUnknown) row++;
    return row;
}

const char *cudaGetErrorName(cudaError_t error) {
    return find_error(error)->name;
}

const char *cudaGetErrorString(cudaError_t error) {
    return find_error(error)->text;
}

#define MISSING(name)                                                                                                  \
    cudaError_t name() {                                                                                               \
        rs_cuda_enter(#name);                                                                                          \
        rs_client_fail("ranksim does not implement this call; it has no CUDA graphs, IPC handles or textures");        \
    }
RANKSIM_CUDA_MISSING(MISSING)
