/* As much of CUB as ranksim has: reductions over a block and over a warp. The result is the first thread's. */
#ifndef RANKSIM_CUB_CUH
#define RANKSIM_CUB_CUH

#include "cuda_runtime.h"

/* clang-format off */
namespace cub {

struct Sum { template <class T> T operator()(const T &a, const T &b) const { return a + b; } };
struct Min { template <class T> T operator()(const T &a, const T &b) const { return b < a ? b : a; } };
struct Max { template <class T> T operator()(const T &a, const T &b) const { return a < b ? b : a; } };

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 0> class BlockReduce {
    enum { THREADS = X * Y * Z };

  public:
    struct TempStorage { alignas(T) char bytes[THREADS * sizeof(T)]; };

    BlockReduce() : storage(own_storage()) {}
    BlockReduce(TempStorage &given) : storage(given) {}

    /* The first thread adds it all up, pairwise, which keeps the rounding errors as small as CUB's. */
    template <class Fold> T Reduce(T input, Fold fold, int valid = THREADS) {
        T *values = reinterpret_cast<T *>(storage.bytes);
        values[ranksim::thread_in_block()] = input;
        __syncthreads();
        if (ranksim::thread_in_block() > 0) return input;
        for (int distance = 1, count = valid < THREADS ? valid : THREADS; distance < count; distance *= 2)
            for (int i = 0; i + distance < count; i += 2 * distance) values[i] = fold(values[i], values[i + distance]);
        return values[0];
    }
    template <int N, class Fold> T Reduce(T (&inputs)[N], Fold fold) {
        T own = inputs[0];
        for (int i = 1; i < N; i++) own = fold(own, inputs[i]);
        return Reduce(own, fold);
    }
    T Sum(T input, int valid = THREADS) { return Reduce(input, cub::Sum(), valid); }
    template <int N> T Sum(T (&inputs)[N]) { return Reduce(inputs, cub::Sum()); }

  private:
    TempStorage &storage;
    static TempStorage &own_storage() {
        __shared__ TempStorage own;
        return own;
    }
};

template <class T, int Lanes = warpSize, int = 0> struct WarpReduce {
    struct TempStorage {};
    WarpReduce(TempStorage &) {}

    template <class Fold> T Reduce(T input, Fold fold, int valid = Lanes) {
        int lane = ranksim::lane(), rank = lane % Lanes;
        unsigned mask = ~0U >> (warpSize - Lanes) << (lane - rank);
        for (int distance = 1; distance < Lanes; distance *= 2) {
            T other = ranksim::shuffle(mask, input, lane + distance);
            if (rank + distance < valid && rank + distance < Lanes) input = fold(input, other);
        }
        return input;
    }
    T Sum(T input, int valid = Lanes) { return Reduce(input, cub::Sum(), valid); }
};

} // namespace cub
/* clang-format on */

#endif
