/* Atomics and locks, under contention. */
#include "check.h"

static void tickets(void) {
    static unsigned long next, taken;
    unsigned long ticket = shmem_atomic_fetch_inc(&next, 0);
    CHECK((shmem_atomic_fetch_or(&taken, 1UL << ticket, 0) & 1UL << ticket) == 0);
    shmem_barrier_all();
    CHECK(shmem_atomic_fetch(&taken, 0) == (1UL << pes) - 1);
}

static void one_winner(void) {
    static int owner = -1, winners;
    if (shmem_atomic_compare_swap(&owner, -1, me, pes - 1) == -1) shmem_atomic_add(&winners, 1, 0);
    shmem_barrier_all();
    CHECK(shmem_g(&winners, 0) == 1);
}

static void without_blocking(void) {
    static double real = 0.5;
    static int64_t bits = 0xff;
    double old_real = 0;
    int64_t old_bits = 0;
    shmem_atomic_swap_nbi(&old_real, &real, me + 0.25, right);
    shmem_int64_atomic_fetch_xor_nbi(&old_bits, &bits, 0x0f, right);
    shmem_barrier_all();
    CHECK(old_real == 0.5 && real == left + 0.25 && old_bits == 0xff && bits == 0xf0);
}

static void locks(void) {
    static long lock, count;
    for (int turn = 0; turn < 5; turn++) {
        if (turn % 2)
            while (shmem_test_lock(&lock)) continue;
        else
            shmem_set_lock(&lock);
        shmem_p(&count, shmem_g(&count, pes - 1) + 1, pes - 1);
        shmem_clear_lock(&lock);
    }
    shmem_barrier_all();
    CHECK(shmem_g(&count, pes - 1) == 5L * pes);
}

static void old_names(void) {
    static int value;
    CHECK(shmem_int_fadd(&value, 5, right) == 0 && shmem_int_finc(&value, right) == 5);
    CHECK(shmem_int_cswap(&value, 6, 9, right) == 6 && shmem_swap(&value, 1, right) == 9);
    CHECK(_my_pe() == me && _num_pes() == pes);
}

int main(void) {
    start();
    tickets();
    one_winner();
    without_blocking();
    locks();
    old_names();
    return finish();
}
