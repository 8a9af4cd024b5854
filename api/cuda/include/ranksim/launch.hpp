/* What the translator turns kernels, launches and the device's variables into; see api/translator/translator.h. */
#ifndef RANKSIM_LAUNCH_HPP
#define RANKSIM_LAUNCH_HPP

#include "ranksim/device.h"

#include <type_traits>

namespace ranksim {

/* Each thread has a copy of the arguments, which it may change. */
template <class Body> void kernel(const char *name, const Body &body) {
    ranksim_cuda_prepare({name, [](const void *closure) { Body (*static_cast<const Body *>(closure))(); },
                          [](void *closure) { delete static_cast<Body *>(closure); }, new Body(body), sizeof body});
}

inline void launch(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = 0) {
    ranksim_cuda_launch(grid, block, shared, stream);
}

template <class... Parameters> struct unpacker {
    template <class Kernel, class... Done> static void call(Kernel kernel, void **, Done &...done) {
        kernel(done...);
    }
};

template <class First, class... Rest> struct unpacker<First, Rest...> {
    template <class Kernel, class... Done> static void call(Kernel kernel, void **arguments, Done &...done) {
        using Value = typename std::remove_reference<First>::type;
        unpacker<Rest...>::call(kernel, arguments + 1, done..., *static_cast<Value *>(*arguments));
    }
};

/* A kernel is about to lose its type, which the library will need. */
template <class... Parameters> auto known(void (*kernel)(Parameters...)) -> decltype(kernel) {
    ranksim_cuda_introduce((const void *)kernel, [](const void *function, void **arguments) {
        unpacker<Parameters...>::call((void (*)(Parameters...))function, arguments);
    });
    return kernel;
}

template <class Other> Other known(Other other) {
    return other;
}

struct variable {
    template <class T> variable(T &data, bool of_block) {
        ranksim_cuda_add_variable(&reinterpret_cast<const volatile char &>(data), sizeof data, of_block);
    }
};

struct dynamic_shared {
    template <class T> operator T *() const {
        return reinterpret_cast<T *>(ranksim_cuda_dynamic_shared);
    }
};

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
static const bool per_thread_stream = (ranksim_cuda_use_per_thread_stream(), true);
#endif

} // namespace ranksim

#endif
