/* One kernel on each GPU passes a token round a ring, with no help from the hosts. An ordinary NVSHMEM program. */
#include <cstdio>
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void lap(int *token, uint64_t *arrived) {
    int me = nvshmem_my_pe(), pes = nvshmem_n_pes();
    if (me > 0) nvshmem_signal_wait_until(arrived, NVSHMEM_CMP_EQ, 1);
    token[1] = token[0] + me;
    nvshmem_int_put_signal(token, token + 1, 1, arrived, 1, NVSHMEM_SIGNAL_SET, (me + 1) % pes);
    if (me > 0) return;
    nvshmem_signal_wait_until(arrived, NVSHMEM_CMP_EQ, 1);
    printf("the token came back as %d from %d GPUs\n", token[0], pes);
}

int main() {
    nvshmem_init();
    cudaSetDevice(nvshmem_team_my_pe(NVSHMEMX_TEAM_NODE));
    int *token = (int *)nvshmem_calloc(2, sizeof(int));
    uint64_t *arrived = (uint64_t *)nvshmem_calloc(1, sizeof(uint64_t));

    void *arguments[] = {&token, &arrived};
    nvshmemx_collective_launch((const void *)lap, 1, 1, arguments, 0, 0);
    cudaDeviceSynchronize();

    nvshmem_free(arrived);
    nvshmem_free(token);
    nvshmem_finalize();
    return 0;
}
