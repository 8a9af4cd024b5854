/* For GPU programs that check themselves, on the host and in kernels. They use nothing that the real toolkit lacks. */
#pragma once

#include <cassert>
#include <cstdio>
#include <vector>

#define CHECK(condition) assert(condition)
#define SUCCEEDS(call) assert((call) == 0)

template <class T> T *on_device(const std::vector<T> &values) {
    T *device = nullptr;
    SUCCEEDS(cudaMalloc(&device, values.size() * sizeof(T)));
    SUCCEEDS(cudaMemcpy(device, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return device;
}

template <class T> std::vector<T> on_host(const T *device, size_t count) {
    std::vector<T> values(count);
    SUCCEEDS(cudaDeviceSynchronize());
    SUCCEEDS(cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
}

template <class T> bool all_are(const T *device, size_t count, T value) {
    return on_host(device, count) == std::vector<T>(count, value);
}
