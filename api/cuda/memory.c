/* Device, managed and pinned memory. All of it is the process's own, and takes real memory only where it is touched. */
#include "api/cuda/runtime.h"

#include <sys/mman.h>

/* A real GPU forgives a kernel that runs a little past its array, and programs have come to count on that. */
enum { SLACK = 4096, PITCH_ALIGNMENT = 512, LARGEST_KEPT_SYMMETRIC = 1 << 20 };

static uint64_t used[RS_MEMORIES];

/* Symmetric memory holds signals, which must keep their values. */
bool rs_is_hollow(const rs_region *region) {
    return region->bytes > rs_client_record()->largest_moved && region->kind <= RS_REGION_MANAGED &&
           (region->kind != RS_REGION_SYMMETRIC || region->bytes > LARGEST_KEPT_SYMMETRIC);
}

void rs_drain_region(const rs_region *region) {
    uintptr_t skipped = -(uintptr_t)region->start % (64 << 10); /* whole pages on any system */
    if (region->kind == RS_REGION_SYMMETRIC)
        madvise(region->start + skipped, (region->bytes - skipped) & -(size_t)(64 << 10), MADV_REMOVE);
    else
        madvise(region->start, region->bytes, MADV_DONTNEED);
}

static void reserve(const rs_region *region, int sign) {
    used[region->memory] += (uint64_t)sign * region->bytes;
    if (region->kind == RS_REGION_REGISTERED || region->bytes > rs_client_record()->largest_moved) return;
    rs_client_ask(&(rs_request){.kind = RS_REQUEST_RESERVE, .reserved = sign * (int64_t)region->bytes});
}

void rs_adopt_region(rs_region region) {
    rs_region_add(region);
    reserve(&region, 1);
}

void rs_forget_region(const rs_region *region) {
    rs_region gone = *region;
    rs_region_remove(region);
    reserve(&gone, -1);
}

static cudaError_t allocate(void **pointer, size_t bytes, rs_region_kind kind) {
    rs_memory memory = kind == RS_REGION_PINNED ? RS_HOST_MEMORY : rs_device_memory(rs_current_device());
    uint64_t capacity = rs_client_record()->gpus.memory;
    if (!pointer) return rs_cuda_refuse(cudaErrorInvalidValue, "the place for the pointer is NULL");
    *pointer = NULL;
    if (bytes == 0) return cudaSuccess;
    if (kind == RS_REGION_DEVICE && (bytes > capacity || used[memory] + bytes > capacity))
        return rs_cuda_refuse(cudaErrorMemoryAllocation,
                              "%zu B do not fit; the GPU has %llu B (node.gpu.memory), and %llu B are in use", bytes,
                              (unsigned long long)capacity, (unsigned long long)used[memory]);
    char *start = bytes > INT64_MAX ? MAP_FAILED
                                    : mmap(NULL, bytes + SLACK, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return rs_cuda_refuse(cudaErrorMemoryAllocation, "this machine cannot map %zu B", bytes);
    rs_region region = {start, bytes, kind, memory};
    if (rs_is_hollow(&region)) madvise(start, bytes, MADV_NOHUGEPAGE);
    rs_adopt_region(region);
    *pointer = start;
    return cudaSuccess;
}

static void release(const rs_region *region) {
    if (region->kind != RS_REGION_REGISTERED) munmap(region->start, region->bytes + SLACK);
    rs_forget_region(region);
}

void rs_free_device_regions(int device) {
    const rs_region *region = NULL;
    for (size_t i = 0; (region = rs_region_number(i));) {
        if (region->memory == rs_device_memory(device) && region->kind != RS_REGION_SYMMETRIC)
            release(region);
        else
            i++;
    }
}

static bool begins(const void *pointer, rs_region_kind kind) {
    const rs_region *region = rs_region_at(pointer);
    return region && region->start == pointer && region->kind == kind;
}

static cudaError_t check_freeable(const void *pointer) {
    if (begins(pointer, RS_REGION_DEVICE) || begins(pointer, RS_REGION_MANAGED)) return cudaSuccess;
    return rs_cuda_refuse(cudaErrorInvalidValue,
                          "the pointer is not one that cudaMalloc gave, or it has been freed already");
}

/* Work that is under way may still use it. */
static void release_when_idle(const void *pointer) {
    rs_device_await(rs_device_of(rs_memory_at(pointer)));
    if (rs_region_at(pointer)) release(rs_region_at(pointer));
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
    RS_CUDA_CALL();
    return allocate(pointer, bytes, RS_REGION_DEVICE);
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream) {
    RS_CUDA_CALL();
    return rs_stream_of(stream) ? allocate(pointer, bytes, RS_REGION_DEVICE) : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    RS_CUDA_CALL();
    size_t bytes = 0;
    *pitch = width + -width % PITCH_ALIGNMENT;
    return allocate(pointer, __builtin_mul_overflow(*pitch, height, &bytes) ? SIZE_MAX : bytes, RS_REGION_DEVICE);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags RS_UNUSED) {
    RS_CUDA_CALL();
    return allocate(pointer, bytes, RS_REGION_MANAGED);
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
    RS_CUDA_CALL();
    return allocate(pointer, bytes, RS_REGION_PINNED);
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags RS_UNUSED) {
    RS_CUDA_CALL();
    return allocate(pointer, bytes, RS_REGION_PINNED);
}

cudaError_t cudaFree(void *pointer) {
    RS_CUDA_CALL();
    if (!pointer) return cudaSuccess;
    if (check_freeable(pointer)) return cudaErrorInvalidValue;
    release_when_idle(pointer);
    return cudaSuccess;
}

static void free_on_stream(void *pointer) {
    if (rs_region_at(*(void **)pointer)) release(rs_region_at(*(void **)pointer));
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    RS_CUDA_CALL();
    rs_stream *found = rs_stream_of(stream);
    if (!found || !pointer || check_freeable(pointer)) return !found || pointer ? cudaPeekAtLastError() : cudaSuccess;
    rs_begin_submitting();
    rs_stream_add(found, free_on_stream, &pointer, sizeof pointer);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *pointer) {
    RS_CUDA_CALL();
    if (!pointer) return cudaSuccess;
    if (!begins(pointer, RS_REGION_PINNED))
        return rs_cuda_refuse(cudaErrorInvalidValue,
                              "the pointer is not one that cudaMallocHost gave, or it has been freed already");
    release_when_idle(pointer);
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags RS_UNUSED) {
    RS_CUDA_CALL();
    if (!pointer || bytes == 0) return rs_cuda_refuse(cudaErrorInvalidValue, "there is nothing to register");
    if (rs_region_at(pointer) || rs_region_at((char *)pointer + bytes - 1))
        return rs_cuda_note(cudaErrorHostMemoryAlreadyRegistered);
    rs_adopt_region((rs_region){pointer, bytes, RS_REGION_REGISTERED, RS_HOST_MEMORY});
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *pointer) {
    RS_CUDA_CALL();
    if (!begins(pointer, RS_REGION_REGISTERED)) return rs_cuda_note(cudaErrorHostMemoryNotRegistered);
    release_when_idle(pointer);
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **pointer, void *host, unsigned flags RS_UNUSED) {
    RS_CUDA_CALL();
    const rs_region *region = rs_region_at(host);
    if (!region || region->memory != RS_HOST_MEMORY)
        return rs_cuda_refuse(cudaErrorInvalidValue, "the memory is not pinned");
    *pointer = host;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total) {
    RS_CUDA_CALL();
    uint64_t capacity = rs_client_record()->gpus.memory, taken = used[rs_device_memory(rs_current_device())];
    if (unused) *unused = taken < capacity ? capacity - taken : 0;
    if (total) *total = capacity;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
    RS_CUDA_CALL();
    const rs_region *region = rs_region_at(pointer);
    *attributes =
        (struct cudaPointerAttributes){cudaMemoryTypeUnregistered, cudaInvalidDeviceId, NULL, (void *)pointer};
    if (!region) return cudaSuccess;
    attributes->type = region->kind == RS_REGION_MANAGED  ? cudaMemoryTypeManaged
                       : region->memory == RS_HOST_MEMORY ? cudaMemoryTypeHost
                                                          : cudaMemoryTypeDevice;
    attributes->device = rs_device_of(region->memory);
    attributes->devicePointer = (void *)pointer;
    if (attributes->type == cudaMemoryTypeDevice) attributes->hostPointer = NULL;
    return cudaSuccess;
}
