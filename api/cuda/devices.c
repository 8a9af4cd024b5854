/* The GPUs of the rank's node, their properties, and which may reach which. */
#include "api/cuda/runtime.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { MULTIPROCESSOR_THREADS = 2048, MULTIPROCESSOR_BLOCKS = 32, LIMITS = cudaLimitMallocHeapSize + 1 };

static int gpu_of[RS_MOST_GPUS], device_count;
static bool peer_access[RS_MOST_GPUS][RS_MOST_GPUS]; /* by GPU */
static size_t limits[LIMITS] = {1 << 10, 1 << 20, 8 << 20};
static RS_PER_THREAD int current;
static bool has_chosen;

static const rs_gpu_record *gpus(void) {
    return &rs_client_record()->gpus;
}

/* As in CUDA, the list ends at the first entry that is not a GPU's number. */
int rs_find_devices(void) {
    char *next = getenv("CUDA_VISIBLE_DEVICES"), *end = NULL;
    for (; device_count < gpus()->count; device_count++) {
        long gpu = next ? strtol(next, &end, 10) : device_count;
        if ((next && end == next) || gpu < 0 || gpu >= gpus()->count) break;
        gpu_of[device_count] = (int)gpu;
        if (next) next = end + (*end == ',');
    }
    return device_count;
}

int rs_current_device(void) {
    return current;
}

bool rs_has_chosen_device(void) {
    return has_chosen || device_count == 1;
}

cudaError_t rs_check_device(int device) {
    if (device >= 0 && device < device_count) return cudaSuccess;
    return rs_cuda_refuse(cudaErrorInvalidDevice, "the device is %d, but the node has 0 to %d", device,
                          device_count - 1);
}

rs_memory rs_device_memory(int device) {
    return (rs_memory)(RS_GPU_MEMORY + gpu_of[device]);
}

int rs_device_of(rs_memory memory) {
    for (int device = 0; device < device_count; device++)
        if (rs_device_memory(device) == memory) return device;
    return current;
}

/* By compute capability, as in the CUDA Toolkit's cuda_occupancy.h. Before 7.0, only the least is of any account. */
static size_t shared_per_multiprocessor(void) {
    static const struct {
        int from_capability;
        size_t kibibytes;
    } sizes[] = {{0, 64}, {70, 96}, {75, 64}, {80, 164}, {86, 100}, {87, 164}, {88, 100}, {90, 228}, {120, 100}};
    size_t row = sizeof sizes / sizeof *sizes - 1;
    while (sizes[row].from_capability > gpus()->capability) row--;
    return sizes[row].kibibytes << 10;
}

/* Opting in came with 7.0. From 8.0 on, the driver keeps 1 KiB of each block's for itself. */
size_t rs_most_shared_bytes(void) {
    if (gpus()->capability < 70) return RS_USUAL_SHARED_BYTES;
    return shared_per_multiprocessor() - (gpus()->capability >= 80 ? 1 << 10 : 0);
}

size_t rs_device_heap_limit(void) {
    return limits[cudaLimitMallocHeapSize];
}

int rs_blocks_per_multiprocessor(int threads, size_t shared) {
    int blocks = threads > 0 && threads <= RS_MOST_BLOCK_THREADS ? MULTIPROCESSOR_THREADS / ((threads + 31) & -32) : 0;
    if (shared > 0 && rs_most_shared_bytes() / shared < (size_t)blocks) blocks = (int)(rs_most_shared_bytes() / shared);
    return blocks < MULTIPROCESSOR_BLOCKS ? blocks : MULTIPROCESSOR_BLOCKS;
}

cudaError_t cudaDriverGetVersion(int *version) {
    return cudaRuntimeGetVersion(version);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    *count = 0;
    RS_CUDA_QUERY();
    *count = device_count;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    RS_CUDA_QUERY();
    if (rs_check_device(device)) return cudaErrorInvalidDevice;
    current = device;
    has_chosen = true;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
    RS_CUDA_QUERY();
    *device = current;
    return cudaSuccess;
}

/* What the platform does not give is as on recent GPUs. The memory's clock is made to fit its bandwidth. */
static struct cudaDeviceProp properties_of(int device) {
    enum { BUS_BITS = 5120, REGISTERS = 65536 };
    struct cudaDeviceProp result = {
        .totalGlobalMem = gpus()->memory,
        .major = gpus()->capability / 10,
        .minor = gpus()->capability % 10,
        .multiProcessorCount = gpus()->multiprocessors,
        .clockRate = (int)(gpus()->frequency / 1000),
        .memoryClockRate = (int)(gpus()->memory_bandwidth * CHAR_BIT / BUS_BITS / 2 / 1000),
        .memoryBusWidth = BUS_BITS,
        .pciBusID = gpu_of[device] + 1,
        /* clang-format off */
        .totalConstMem = 64 << 10, .memPitch = INT_MAX, .textureAlignment = 512, .l2CacheSize = 40 << 20, .warpSize = 32,
        .sharedMemPerBlock = RS_USUAL_SHARED_BYTES, .sharedMemPerBlockOptin = rs_most_shared_bytes(),
        .sharedMemPerMultiprocessor = shared_per_multiprocessor(), .regsPerBlock = REGISTERS, .regsPerMultiprocessor = REGISTERS,
        .maxThreadsPerBlock = RS_MOST_BLOCK_THREADS, .maxThreadsDim = {RS_MOST_BLOCK_THREADS, RS_MOST_BLOCK_THREADS, 64},
        .maxGridSize = {INT_MAX, USHRT_MAX, USHRT_MAX}, .maxThreadsPerMultiProcessor = MULTIPROCESSOR_THREADS,
        .maxBlocksPerMultiProcessor = MULTIPROCESSOR_BLOCKS, .deviceOverlap = 1, .asyncEngineCount = 3,
        .concurrentKernels = 1, .streamPrioritiesSupported = 1, .cooperativeLaunch = 1, .unifiedAddressing = 1,
        .canMapHostMemory = 1, .managedMemory = 1, .concurrentManagedAccess = 1, .memoryPoolsSupported = 1, .ECCEnabled = 1,
        /* clang-format on */
    };
    snprintf(result.name, sizeof result.name, "%s", gpus()->model);
    snprintf(result.uuid.bytes, sizeof result.uuid.bytes, "%d.%d", rs_client_record()->node, gpu_of[device]);
    return result;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    RS_CUDA_QUERY();
    if (rs_check_device(device)) return cudaErrorInvalidDevice;
    *properties = properties_of(device);
    return cudaSuccess;
}

#define ATTRIBUTE_CASE(name, number, field)                                                                            \
    case cudaDevAttr##name: *value = (int)properties.field; return cudaSuccess;

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    RS_CUDA_QUERY();
    if (rs_check_device(device)) return cudaErrorInvalidDevice;
    struct cudaDeviceProp properties = properties_of(device);
    switch (attribute) { RANKSIM_CUDA_ATTRIBUTES(ATTRIBUTE_CASE) }
    return rs_cuda_refuse(cudaErrorInvalidValue, "ranksim does not know the attribute %d", (int)attribute);
}

cudaError_t cudaDeviceGetPCIBusId(char *id, int length, int device) {
    RS_CUDA_QUERY();
    if (rs_check_device(device)) return cudaErrorInvalidDevice;
    snprintf(id, length > 0 ? (size_t)length : 0, "0000:%02X:00.0", properties_of(device).pciBusID);
    return cudaSuccess;
}

static cudaError_t check_limit(enum cudaLimit limit) {
    if ((unsigned)limit < LIMITS) return cudaSuccess;
    return rs_cuda_refuse(cudaErrorInvalidValue, "ranksim does not know the limit %d", (int)limit);
}

/* Stacks and printf are the process's own here, so their limits are only remembered. */
cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    RS_CUDA_CALL();
    if (check_limit(limit)) return cudaErrorInvalidValue;
    limits[limit] = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    RS_CUDA_CALL();
    if (check_limit(limit)) return cudaErrorInvalidValue;
    *value = limits[limit];
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
    RS_CUDA_CALL();
    rs_device_await(current);
    return rs_cuda_outcome(cudaSuccess);
}

cudaError_t cudaThreadSynchronize(void) {
    return cudaDeviceSynchronize();
}

cudaError_t cudaDeviceReset(void) {
    RS_CUDA_QUERY();
    rs_device_await(current);
    rs_clear_sticky_error(current);
    rs_free_device_regions(current);
    rs_destroy_streams_of(current);
    rs_destroy_events_of(current);
    rs_reset_variables_of(current);
    rs_forget_opt_ins(current);
    for (int peer = 0; peer < RS_MOST_GPUS; peer++) peer_access[gpu_of[current]][peer] = false;
    return cudaSuccess;
}

static bool can_reach(int device, int peer) {
    return device != peer && rs_gpus_are_peers(gpus(), gpu_of[device], gpu_of[peer]);
}

bool rs_peer_access_is_on(rs_memory a, rs_memory b) {
    return peer_access[a - RS_GPU_MEMORY][b - RS_GPU_MEMORY] || peer_access[b - RS_GPU_MEMORY][a - RS_GPU_MEMORY];
}

bool rs_device_reaches(int device, const rs_region *region) {
    if (region->kind != RS_REGION_DEVICE || region->memory == rs_device_memory(device)) return true;
    int gpu = gpu_of[device], owner = (int)(region->memory - RS_GPU_MEMORY);
    return peer_access[gpu][owner] || (rs_gpus_are_peers(gpus(), gpu, owner) && rs_is_mapped_for_peers(region));
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    RS_CUDA_QUERY();
    if (rs_check_device(device) || rs_check_device(peer)) return cudaErrorInvalidDevice;
    *can = can_reach(device, peer);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device, int peer) {
    cudaError_t error = cudaDeviceCanAccessPeer(value, device, peer);
    if (attribute == cudaDevP2PAttrPerformanceRank) *value = 0;
    return error;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    RS_CUDA_CALL();
    if (flags) return rs_cuda_refuse(cudaErrorInvalidValue, "the flags are %u, but must be 0", flags);
    if (rs_check_device(peer)) return cudaErrorInvalidDevice;
    if (!can_reach(current, peer))
        return rs_cuda_refuse(peer == current ? cudaErrorInvalidDevice : cudaErrorPeerAccessUnsupported,
                              "device %d is no peer of device %d on this platform; ask cudaDeviceCanAccessPeer first",
                              peer, current);
    bool *enabled = &peer_access[gpu_of[current]][gpu_of[peer]];
    if (*enabled) return rs_cuda_note(cudaErrorPeerAccessAlreadyEnabled);
    *enabled = true;
    return cudaSuccess;
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    RS_CUDA_CALL();
    if (rs_check_device(peer)) return cudaErrorInvalidDevice;
    bool *enabled = &peer_access[gpu_of[current]][gpu_of[peer]];
    if (!*enabled) return rs_cuda_note(cudaErrorPeerAccessNotEnabled);
    *enabled = false;
    return cudaSuccess;
}
