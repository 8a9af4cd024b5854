/* A dot product on one GPU, with the times of its copies and its kernel. An ordinary CUDA program. */
#include <cstdio>

enum { LENGTH = 1 << 20, THREADS = 256 };

__global__ void dot(const float *a, const float *b, float *total) {
    __shared__ float warp_sums[THREADS / 32];
    float sum = 0;
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < LENGTH; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < THREADS / 32) atomicAdd(total, warp_sums[threadIdx.x]);
}

int main() {
    float *host, *device, *total, copying, computing;
    cudaEvent_t events[3];
    cudaDeviceProp gpu;
    cudaGetDeviceProperties(&gpu, 0);
    cudaMallocHost(&host, 2 * LENGTH * sizeof(float));
    cudaMalloc(&device, 2 * LENGTH * sizeof(float));
    cudaMallocManaged(&total, sizeof(float));
    for (cudaEvent_t &event : events) cudaEventCreate(&event);
    for (int i = 0; i < 2 * LENGTH; i++) host[i] = i < LENGTH ? 2 : 3;
    *total = 0;

    cudaEventRecord(events[0]);
    cudaMemcpyAsync(device, host, 2 * LENGTH * sizeof(float), cudaMemcpyHostToDevice);
    cudaEventRecord(events[1]);
    dot<<<gpu.multiProcessorCount, THREADS>>>(device, device + LENGTH, total);
    cudaEventRecord(events[2]);
    cudaDeviceSynchronize();

    cudaEventElapsedTime(&copying, events[0], events[1]);
    cudaEventElapsedTime(&computing, events[1], events[2]);
    printf("%s: the product is %.0f; copying took %.0f us and the kernel %.0f us\n", gpu.name, *total, copying * 1e3,
           computing * 1e3);
    return cudaGetLastError() != cudaSuccess;
}
