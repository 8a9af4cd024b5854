/* The runtime: devices, memory, copies, streams, events and errors. It needs two GPUs. */
#include "check.cuh"

__device__ int per_device = 5;

__global__ void append_digit(int *number, int digit, unsigned delay) {
    __nanosleep(delay);
    *number = 10 * *number + digit;
}

static void kinds_of_memory() {
    int *device, *pinned, *managed, plain;
    size_t before, after, total;
    cudaPointerAttributes kind;
    SUCCEEDS(cudaMemGetInfo(&before, &total));
    SUCCEEDS(cudaMalloc(&device, 1 << 30));
    SUCCEEDS(cudaMemGetInfo(&after, &total));
    CHECK(before - after >= 1 << 30);
    SUCCEEDS(cudaMallocHost(&pinned, sizeof(int)));
    SUCCEEDS(cudaMallocManaged(&managed, sizeof(int)));
    CHECK(!cudaPointerGetAttributes(&kind, device + 9) && kind.type == cudaMemoryTypeDevice);
    CHECK(!cudaPointerGetAttributes(&kind, pinned) && kind.type == cudaMemoryTypeHost);
    CHECK(!cudaPointerGetAttributes(&kind, managed) && kind.type == cudaMemoryTypeManaged);
    CHECK(!cudaPointerGetAttributes(&kind, &plain) && kind.type == cudaMemoryTypeUnregistered);
    SUCCEEDS(cudaFree(device) || cudaFree(managed) || cudaFreeHost(pinned));
    CHECK(cudaMalloc(&device, 2 * total) == cudaErrorMemoryAllocation);
    CHECK(cudaGetLastError() == cudaErrorMemoryAllocation && cudaGetLastError() == cudaSuccess);
}

static void rows() {
    char *device, text[] = "abcdef", column[3] = "";
    size_t pitch;
    SUCCEEDS(cudaMallocPitch(&device, &pitch, 3, 2));
    SUCCEEDS(cudaMemcpy2D(device, pitch, text, 3, 3, 2, cudaMemcpyHostToDevice));
    SUCCEEDS(cudaMemcpy2D(column, 1, device + 1, pitch, 1, 2, cudaMemcpyDeviceToHost));
    CHECK(column[0] == 'b' && column[1] == 'e');
}

static void order_of_streams() {
    int *number = on_device(std::vector<int>(1)), called = 0;
    cudaStream_t first, second;
    cudaEvent_t done;
    SUCCEEDS(cudaStreamCreate(&first) || cudaStreamCreate(&second) || cudaEventCreate(&done));
    append_digit<<<1, 1, 0, first>>>(number, 1, 900000);
    SUCCEEDS(cudaEventRecord(done, first));
    CHECK(cudaEventQuery(done) == cudaErrorNotReady);
    SUCCEEDS(cudaStreamWaitEvent(second, done));
    append_digit<<<1, 1, 0, second>>>(number, 2, 500000);
    append_digit<<<1, 1>>>(number, 3, 100000); /* the default stream waits for both, and they for it */
    append_digit<<<1, 1, 0, first>>>(number, 4, 0);
    SUCCEEDS(cudaLaunchHostFunc(
        first, [](void *flag) { *(int *)flag = 1; }, &called));
    while (cudaStreamQuery(first) == cudaErrorNotReady) continue;
    CHECK(called && all_are(number, 1, 1234));
    SUCCEEDS(cudaStreamDestroy(first) || cudaStreamDestroy(second) || cudaEventDestroy(done));
}

static void two_devices() {
    int *here = on_device(std::vector<int>(100, 8)), *there, value = 6, reachable;
    SUCCEEDS(cudaMemcpyToSymbol(per_device, &value, sizeof value));
    SUCCEEDS(cudaSetDevice(1));
    CHECK(!cudaMemcpyFromSymbol(&value, per_device, sizeof value) && value == 5);
    SUCCEEDS(cudaMalloc(&there, 100 * sizeof(int)) || cudaMemcpyPeer(there, 1, here, 0, 100 * sizeof(int)));
    CHECK(all_are(there, 100, 8));
    SUCCEEDS(cudaDeviceCanAccessPeer(&reachable, 1, 0));
    if (!reachable) return;
    SUCCEEDS(cudaDeviceEnablePeerAccess(0, 0));
    append_digit<<<1, 1>>>(here, 9, 0);
    CHECK(all_are(here, 1, 89) && cudaDeviceEnablePeerAccess(0, 0) == cudaErrorPeerAccessAlreadyEnabled);
}

int main() {
    kinds_of_memory();
    rows();
    order_of_streams();
    two_devices();
    CHECK(cudaSetDevice(99) == cudaErrorInvalidDevice);
    puts("ok");
}
