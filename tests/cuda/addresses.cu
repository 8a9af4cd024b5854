/* Every kind of memory that a kernel, or its host, may touch. None of it may be reported. It needs two GPUs. */
#include "check.cuh"

#include <cstdlib>
#include <cstring>
#include <thread>

enum { COUNT = 64 };

struct table {
    int values[COUNT];
};

struct shape {
    __device__ virtual int corners() const = 0;
    __device__ virtual ~shape() {}
};

struct square : shape {
    __device__ int corners() const override {
        return 4;
    }
};

__device__ int in_device[COUNT];
__managed__ int in_managed[COUNT];
__constant__ int in_constant[COUNT];
__device__ const int primes[] = {2, 3, 5, 7};
__device__ int *kept_pointer;
template <class T> __device__ T of_template[COUNT];

__host__ __device__ __noinline__ int sum_of(const int *values, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    return sum;
}

__global__ void increment(int *values) {
    values[threadIdx.x]++;
}

__global__ void increment_each(int **arrays) {
    arrays[blockIdx.x][threadIdx.x]++;
}

__device__ __noinline__ void set(int *array, int value) {
    array[threadIdx.x] = value;
}

__global__ void use_variables(int *sums) {
    __shared__ int fixed[COUNT];
    extern __shared__ int dynamic[];
    static const int squares[] = {0, 1, 4, 9};
    static int calls[COUNT];
    int own[COUNT];
    unsigned i = threadIdx.x;
    for (int &each : own) each = i;
    int *writable[] = {fixed, calls, dynamic, in_device, of_template<int>};
    for (int *array : writable) set(array, 1);
    __syncthreads();
    const int *arrays[] = {fixed, dynamic, in_device, in_managed, in_constant, of_template<int>, calls};
    for (const int *array : arrays) sums[i] += sum_of(array, COUNT);
    sums[i] += sum_of(primes, 4) + sum_of(squares, 4) + sum_of(own, COUNT) - COUNT * i + ("abcd"[i % 4] - 'a' - i % 4);
}

__global__ void use_parameter(table by_value, int *sums) {
    sums[threadIdx.x] = sum_of(by_value.values, COUNT);
}

template <class Function> __global__ void apply(Function function) {
    function(threadIdx.x);
}

struct store_from {
    table source;
    int *target;
    __device__ void operator()(unsigned i) const {
        target[i] = source.values[i];
    }
};

__global__ void allocate() {
    kept_pointer = (int *)malloc(COUNT * sizeof(int));
    memset(kept_pointer, 0, COUNT * sizeof(int));
}

__global__ void use_heap(int *results) {
    shape *figure = new square;
    kept_pointer[threadIdx.x] += figure->corners();
    memcpy(&results[threadIdx.x], &kept_pointer[threadIdx.x], sizeof(int));
    delete figure;
    __syncthreads();
    if (threadIdx.x == 0) free(kept_pointer);
}

__global__ void nap(unsigned nanoseconds) {
    __nanosleep(nanoseconds);
}

__global__ void say(int which) {
    const char *words[] = {"no", "ok"};
    printf("%s\n", words[which]);
}

static void memory_that_the_host_shares() {
    int *arrays[4], **on_gpu;
    static int registered_static[COUNT];
    std::vector<int> registered(COUNT);
    SUCCEEDS(cudaMallocManaged(&arrays[0], sizeof(table)) || cudaMallocHost(&arrays[1], sizeof(table)));
    SUCCEEDS(cudaHostRegister(arrays[2] = registered.data(), sizeof(table), cudaHostRegisterMapped));
    SUCCEEDS(cudaHostRegister(arrays[3] = registered_static, sizeof(table), cudaHostRegisterMapped));
    for (int *array : arrays) memset(array, 0, sizeof(table));
    SUCCEEDS(cudaMalloc(&on_gpu, sizeof arrays) || cudaMemcpy(on_gpu, arrays, sizeof arrays, cudaMemcpyDefault));
    increment_each<<<4, COUNT>>>(on_gpu);
    SUCCEEDS(cudaDeviceSynchronize());
    std::thread([&] { CHECK(sum_of(arrays[0], COUNT) == COUNT); }).join();
    for (int *array : arrays) CHECK(sum_of(array, COUNT) == COUNT);
    SUCCEEDS(cudaHostUnregister(arrays[2]) || cudaHostUnregister(arrays[3]));
}

static void variables_and_parameters() {
    table ones;
    for (int &each : ones.values) each = 1;
    int *sums = on_device(std::vector<int>(COUNT)), *address;
    memcpy(in_managed, &ones, sizeof ones);
    SUCCEEDS(cudaMemcpyToSymbol(in_constant, &ones, sizeof ones));
    use_variables<<<1, COUNT, sizeof(table)>>>(sums);
    CHECK(all_are(sums, COUNT, 7 * COUNT + 17 + 14));
    use_parameter<<<1, COUNT>>>(ones, sums);
    CHECK(all_are(sums, COUNT, (int)COUNT));
    apply<<<1, COUNT>>>(store_from{ones, sums});
    CHECK(all_are(sums, COUNT, 1));

    SUCCEEDS(cudaGetSymbolAddress((void **)&address, in_device));
    increment<<<1, COUNT>>>(address);
    increment<<<1, COUNT>>>(in_managed);
    CHECK(all_are(address, COUNT, 2) && sum_of(in_managed, COUNT) == 2 * COUNT);
}

static void device_heap() {
    int *results = on_device(std::vector<int>(COUNT));
    allocate<<<1, 1>>>();
    use_heap<<<1, COUNT>>>(results);
    CHECK(all_are(results, COUNT, 4));
}

/* Only cudaMalloc's memory needs peer access, and a copy does not even need it for that. */
static void memory_of_another_device() {
    int *managed, *first = on_device(std::vector<int>(COUNT, 5));
    cudaEvent_t ready;
    SUCCEEDS(cudaMallocManaged(&managed, sizeof(table)) || cudaEventCreate(&ready));
    SUCCEEDS(cudaMemcpyAsync(managed, first, sizeof(table), cudaMemcpyDefault) || cudaEventRecord(ready));
    SUCCEEDS(cudaSetDevice(1) || cudaStreamWaitEvent(0, ready));
    increment<<<1, COUNT>>>(managed);
    CHECK(all_are(managed, COUNT, 6) && all_are(first, COUNT, 5));
    SUCCEEDS(cudaEventSynchronize(ready) || cudaFree(first));
}

/* A callback is host code, and another stream goes on beside it. */
static void beside_a_callback() {
    static volatile bool is_released;
    int *values = on_device(std::vector<int>(COUNT));
    cudaStream_t held, other;
    SUCCEEDS(cudaStreamCreate(&held) || cudaStreamCreate(&other));
    auto hold = [](void *) {
        while (!is_released) continue;
    };
    nap<<<1, 1, 0, held>>>(100000);
    SUCCEEDS(cudaLaunchHostFunc(held, hold, nullptr));
    nap<<<1, 1, 0, other>>>(200000);
    increment<<<1, COUNT, 0, other>>>(values);
    SUCCEEDS(cudaStreamSynchronize(other));
    is_released = true;
    CHECK(all_are(values, COUNT, 1));
}

template <class T, int N> struct row { T at[N]; };

template <class... More>
__global__ void bump(int &__restrict__ one, row<int, 2> &two, int (&three)[2], int copy, More &...more) {
    one += ++copy;
    two.at[1] += copy;
    three[1] += copy;
    int ignored[] = {0, (more += copy)...};
    (void)ignored;
}

__global__ void bump_one(int &value) {
    value += 3;
}

/* The host forms a reference to device memory without touching it, and the kernel works on the object itself. */
static void reference_parameters() {
    int *values = on_device(std::vector<int>(6));
    bump<<<1, 1>>>(values[3], *(row<int, 2> *)values, *(int(*)[2])(values + 1), 2, values[0], values[4]);
    int *last = values + 5;
    void *arguments[] = {&last};
    SUCCEEDS(cudaLaunchKernel((void *)bump_one, 1, 1, arguments));
    CHECK(all_are(values, 6, 3));
}

int main() {
    reference_parameters();
    memory_that_the_host_shares();
    variables_and_parameters();
    device_heap();
    beside_a_callback();
    memory_of_another_device();
    say<<<1, 1>>>(1);
    SUCCEEDS(cudaDeviceSynchronize());
}
