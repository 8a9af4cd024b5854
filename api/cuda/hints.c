/* Calls that tune a real GPU or its profiler, and by their definition change no result. */
#include "api/cuda/runtime.h"

cudaError_t cudaSetDeviceFlags(unsigned flags RS_UNUSED) {
    RS_CUDA_CALL();
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference RS_UNUSED) {
    RS_CUDA_CALL();
    return cudaSuccess;
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel RS_UNUSED, enum cudaFuncCache preference RS_UNUSED) {
    RS_CUDA_CALL();
    return cudaSuccess;
}

/* Every kernel may have the most dynamic shared memory, without asking. */
cudaError_t cudaFuncSetAttribute(const void *kernel RS_UNUSED, enum cudaFuncAttribute attribute, int value) {
    RS_CUDA_CALL();
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value > RS_MOST_SHARED_BYTES)
        return rs_cuda_refuse(cudaErrorInvalidValue, "%d B is over the limit of %d B", value, RS_MOST_SHARED_BYTES);
    return cudaSuccess;
}

cudaError_t cudaMemAdvise(const void *pointer, size_t bytes RS_UNUSED, enum cudaMemoryAdvise advice RS_UNUSED,
                          int device RS_UNUSED) {
    RS_CUDA_CALL();
    const rs_region *region = rs_region_at(pointer);
    if (region && region->kind == RS_REGION_MANAGED) return cudaSuccess;
    return rs_cuda_refuse(cudaErrorInvalidValue, "the pointer is not from cudaMallocManaged");
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream RS_UNUSED, void *pointer, size_t bytes,
                                     unsigned flags RS_UNUSED) {
    return cudaMemAdvise(pointer, bytes, cudaMemAdviseSetAccessedBy, rs_current_device());
}

cudaError_t cudaProfilerStart(void) {
    return cudaSuccess;
}

cudaError_t cudaProfilerStop(void) {
    return cudaSuccess;
}
