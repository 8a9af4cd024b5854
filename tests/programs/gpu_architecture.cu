/* Prints the __CUDA_ARCH__ that each kind of code sees, or 0 where it sees none. */
#include <cstdio>

#ifdef __CUDA_ARCH__
#define ARCHITECTURE __CUDA_ARCH__
#else
#define ARCHITECTURE 0
#endif

static __device__ int first_value = ARCHITECTURE;
static __constant__ int offset;
static int constructions;

static struct counted {
    counted() {
        constructions++;
    }
} once;

__host__ __device__ inline int on_either_side() {
    return ARCHITECTURE;
}

__device__ int by_pointer() {
    return ARCHITECTURE;
}

__device__ int (*pointer)() = by_pointer;

template <class T> __global__ void look(T *seen) {
    __shared__ T staged;
    staged = on_either_side() + offset;
    __syncthreads();
    seen[0] = staged - 1;
    seen[1] = pointer();
    seen[2] = first_value;
#if __CUDA_ARCH__ >= 800
    seen[3] = __CUDA_ARCH__;
#endif
}

int main() {
    int *seen, one = 1;
    cudaMallocManaged(&seen, 4 * sizeof *seen);
    seen[3] = 0;
    cudaMemcpyToSymbol(offset, &one, sizeof one);
    look<<<1, 2>>>(seen);
    cudaDeviceSynchronize();
    printf("host %d, device %d %d %d, guarded %d\n", on_either_side(), seen[0], seen[1], seen[2], seen[3]);
    return constructions != 1 || cudaGetLastError() != cudaSuccess;
}
