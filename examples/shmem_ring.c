/* Passes a token round a ring of PEs, each adding its number, and times one lap. An ordinary OpenSHMEM program. */
#include <shmem.h>
#include <stdio.h>
#include <time.h>

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)(now.tv_sec % 1000) * 1e6 + (double)now.tv_nsec / 1e3;
}

int main(void) {
    static long token = -1; /* static, and so symmetric */
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes();
    shmem_barrier_all();

    double start = microseconds();
    if (me > 0) shmem_long_wait_until(&token, SHMEM_CMP_GE, 0);
    shmem_long_p(&token, me > 0 ? token + me : 0, (me + 1) % pes);
    if (me == 0) {
        shmem_long_wait_until(&token, SHMEM_CMP_GE, 0);
        printf("the token came back as %ld from %d PEs after %.2f us\n", token, pes, microseconds() - start);
    }
    shmem_finalize();
    return 0;
}
