/* Does one thing that a GPU, or the host beside it, would refuse or fault on, or that ranksim does not follow. It
 * prints the address that is at fault, if there is one, and the error that it then gets. */
#include <cstdio>
#include <cstring>
#include <nccl.h>
#include <nvshmem.h>
#include <string>
#include <vector>

enum { COUNT = 1000, KIB = 1 << 10 };

__device__ int on_device[COUNT];
static int on_host[COUNT];

__global__ void store(int *array, long index) {
    array[index] = 1;
}

__global__ void assign(int &value) {
    value = 1;
}

__global__ void load(const int *array, long index) {
    on_device[0] = array[index];
}

__global__ void fill(int *array, size_t bytes) {
    memset(array, 0, bytes);
}

__global__ void copy_vector(int4 *to, const int4 *from) {
    *to = *from;
}

__global__ void store_shared(int index) {
    extern __shared__ int dynamic[];
    dynamic[index] = 1;
}

__global__ void overrun_shared(int count) {
    __shared__ int fixed[32];
    for (int i = 0; i < count; i++) fixed[i] = i;
    on_device[0] = fixed[count % 32];
}

__global__ void both_shared(int index) {
    __shared__ int fixed[8 * KIB];
    fixed[index] = index;
    on_device[0] = fixed[0];
}

__global__ void __launch_bounds__(64) bounded() {}

__global__ void demand(int value) {
    assert(value > 0);
}

static void show(cudaError_t error) {
    puts(cudaGetErrorName(error));
}

static int *allocate() {
    int *array;
    cudaMalloc(&array, COUNT * sizeof *array);
    return array;
}

template <class T> static T *announce(T *address) {
    printf("%p\n", (void *)address);
    fflush(stdout);
    return address;
}

static void touch(int *array, long index = 0) {
    announce(array + index);
    store<<<1, 1>>>(array, index);
    show(cudaDeviceSynchronize());
}

static void misplace_kernel(const std::string &mode) {
    int *array = allocate(), on_stack[1];
    allocate(); /* a neighbour, which an overrun must not pass for */
    if (mode == "heap") touch(std::vector<int>(COUNT).data());
    if (mode == "stack") touch(on_stack);
    if (mode == "reference") assign<<<1, 1>>>(*announce(on_stack)), show(cudaDeviceSynchronize());
    if (mode == "global") touch(on_host, 3);
    if (mode == "null") touch(nullptr, 2);
    if (mode == "past") touch(array, 2 * COUNT);
    if (mode == "just_past") touch(array, COUNT);
    if (mode == "before") touch(array, -1);
    if (mode == "freed") cudaFree(array), touch(array);
    if (mode == "peer") cudaSetDevice(1), touch(array);
    if (mode == "one_way") cudaDeviceEnablePeerAccess(1, 0), cudaSetDevice(1), touch(array);
    if (mode == "managed_past") cudaMallocManaged(&array, 4096), touch(array, 1024);
    if (mode == "peer_load") cudaSetDevice(1), load<<<1, 1>>>(announce(array), 0), show(cudaDeviceSynchronize());
    if (mode == "memset") fill<<<1, 1>>>(array, 8000), announce((char *)array + 7999), show(cudaDeviceSynchronize());
    if (mode == "misaligned")
        copy_vector<<<1, 1>>>((int4 *)array, (int4 *)announce(array + 5)), show(cudaDeviceSynchronize());
    if (mode == "dynamic_shared") store_shared<<<1, 1, KIB>>>(KIB), show(cudaDeviceSynchronize());
    if (mode == "static_shared") overrun_shared<<<1, 1>>>(COUNT), show(cudaDeviceSynchronize());
    if (mode == "assert") demand<<<1, 1>>>(0), show(cudaDeviceSynchronize());
    if (mode == "ignored") store<<<1, 1>>>(nullptr, 0);
    if (mode == "sticky") {
        touch(nullptr);
        show(cudaMalloc(&array, 4));
        cudaDeviceReset();
        touch(allocate());
    }
}

static void misplace_host(const std::string &mode) {
    int *array = allocate();
    if (mode == "host_store") *announce(array + 7) = 1;
    if (mode == "host_load") printf("%d\n", *announce(array + 7));
    if (mode == "host_memcpy") memcpy(announce(array), on_host, mode.size()), puts("copied");
    if (mode == "host_callback")
        cudaLaunchHostFunc(
            0, [](void *data) { *(int *)data = 1; }, announce(array));
    if (mode == "host_symmetric") nvshmem_init(), *announce((int *)nvshmem_malloc(4)) = 1;
    if (mode == "host_variable") *announce(on_device) = 1;
    cudaDeviceSynchronize();
}

static void mix_devices() {
    cudaStream_t stream;
    cudaEvent_t first, second;
    float milliseconds;
    cudaStreamCreate(&stream);
    cudaEventCreate(&first);
    show(cudaEventRecord(first, stream));
    cudaSetDevice(1);
    cudaEventCreate(&second);
    bounded<<<1, 1, 0, stream>>>();
    show(cudaGetLastError());
    show(cudaEventRecord(second, stream));
    show(cudaEventRecord(second) ? cudaErrorUnknown : cudaDeviceSynchronize());
    show(cudaEventElapsedTime(&milliseconds, first, second));
}

template <class Kernel> static void launch_with(Kernel kernel, int kibibytes) {
    kernel<<<1, 1, kibibytes * KIB>>>(0);
    printf("%d ", cudaGetLastError() == cudaSuccess);
}

static void opt_in(int kibibytes) {
    launch_with(store_shared, 48);
    launch_with(store_shared, 49);
    cudaFuncSetAttribute(store_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, kibibytes * KIB);
    cudaGetLastError();
    launch_with(store_shared, kibibytes);
    launch_with(store_shared, kibibytes + 1);
    launch_with(both_shared, 16);
    launch_with(both_shared, 17);
    cudaSetDevice(1);
    launch_with(store_shared, kibibytes);
}

static void configure(const std::string &mode) {
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = mode != "config";
    if (mode == "config") config.minCTAs = 2, config.maxCTAs = 4, config.cgaClusterSize = 0, config.splitShare = 1;
    if (mode == "config") config.netName = "Socket";
    if (mode == "bad_config") config.minCTAs = 8, config.maxCTAs = 4;
    ncclUniqueId id;
    ncclComm_t comm;
    ncclGetUniqueId(&id);
    puts(ncclCommInitRankConfig(&comm, 1, id, 0, &config) == ncclSuccess ? "made" : "refused");
}

static void hint() {
    cudaStream_t stream;
    cudaEvent_t event;
    int *array;
    cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    cudaEventCreateWithFlags(&event, cudaEventBlockingSync);
    cudaStreamCreateWithPriority(&stream, cudaStreamDefault, -1);
    cudaHostAlloc(&array, 4, cudaHostAllocWriteCombined);
    cudaMallocManaged(&array, 4);
    cudaMemAdvise(array, 4, cudaMemAdviseSetReadMostly, 0);
    cudaFuncSetCacheConfig(store, cudaFuncCachePreferL1);
    nvshmem_init();
    nvshmemx_mc_ptr(NVSHMEM_TEAM_WORLD, nvshmem_malloc(4));
}

int main(int, char **argv) {
    std::string mode = argv[1];
    misplace_kernel(mode);
    if (mode.find("host_") == 0) misplace_host(mode);
    if (mode.find("config") != std::string::npos) configure(mode);
    if (mode == "two_devices") mix_devices();
    if (mode == "opt_in") opt_in(atoi(argv[2]));
    if (mode == "launch_bounds") bounded<<<1, 65>>>(), show(cudaGetLastError());
    if (mode == "hints") hint();
}
