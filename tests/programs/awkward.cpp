/* Each part upsets a simple way to count: flags that live across a label, indirect jumps, unwinding, callbacks from
 * code that does not count, thread-local data, assembly that uses the counter's register, an atomic's retry loop, and
 * a test of one bit. It prints its results, and then the time in microseconds. */
#include <mpi.h>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <vector>

static std::jmp_buf way_back;
static thread_local long calls;
static volatile long sink;

__attribute__((noinline)) static int choose(int n) {
    switch (n % 7) {
    case 0: return n * 3;
    case 1: return n ^ 5;
    case 2: throw std::runtime_error("two");
    case 3: return -n;
    case 4: std::longjmp(way_back, 1);
    case 5: return n / 3;
    default: return n < 50 ? 1 : n > 50 ? 2 : 3;
    }
}

__attribute__((noinline)) static long with_the_counters_register(long n) {
    for (long i = 0; i < 100; i++) {
#ifdef __x86_64__
        register long kept asm("r11") = n;
        asm volatile("lea 1(%0,%0), %0" : "+r"(kept));
#else
        register long kept asm("x15") = n;
        asm volatile("add %0, %0, %0\n\tadd %0, %0, 1" : "+r"(kept));
#endif
        n = kept < 1000 ? kept : kept == 1023 ? 7 : kept % 1000;
    }
    return n;
}

__attribute__((noinline)) static long atomically(long n) {
    static long shared;
    for (long i = 0, seen = 0; i < 100; i++) {
        while (!__atomic_compare_exchange_n(&shared, &seen, seen ^ n, true, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {
        }
        __atomic_fetch_add(&shared, i, __ATOMIC_RELAXED);
    }
    return shared;
}

/* AArch64 has a branch of its own for this, which does not reach far. */
__attribute__((noinline)) static long by_a_bit(long n) {
    if (n & 4) sink = n;
    return sink;
}

static int compare(const void *first, const void *second) {
    int a = *static_cast<const int *>(first), b = *static_cast<const int *>(second);
    calls++;
    return (a > b) - (a < b);
}

int main() {
    MPI_Init(nullptr, nullptr);
    static std::vector<int> values;
    static int n;
    for (n = 0; n < 5000; n++) {
        if (setjmp(way_back)) continue;
        try {
            values.push_back(choose(n));
        } catch (std::exception &error) {
            values.push_back((int)std::strlen(error.what()));
        }
    }
    std::qsort(values.data(), values.size(), sizeof(int), compare);
    unsigned __int128 hash = with_the_counters_register((long)values.size()) + atomically(n);
    hash += by_a_bit(n);
    hash += by_a_bit(n + 4);
    for (int value : values) hash = hash * 1000003 + value;
    std::printf("%lx %ld %.3f\n", (long)(hash >> 64), calls, MPI_Wtime() * 1e6);
    return MPI_Finalize();
}
