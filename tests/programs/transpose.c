/* usage: transpose INTS [BAD_RANK]
 * An all-to-all with INTS in each block, which checks its result. The end of BAD_RANK's output cannot be written. */
#include <mpi.h>

#include <stdlib.h>
#include <sys/mman.h>

static int value(int from, int to, size_t place) {
    return (int)(((size_t)from * 1009 + (size_t)to) * 9973 + place);
}

int main(int argc, char **argv) {
    int rank = 0, size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    size_t block = (size_t)atoi(argv[1]), total = block * (size_t)size;
    int *out = malloc(total * sizeof *out);
    int *in = mmap(NULL, total * sizeof *in, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (argc > 2 && atoi(argv[2]) == rank) mprotect(in + total - block, block * sizeof *in, PROT_NONE);
    for (size_t i = 0; i < total; i++) out[i] = value(rank, (int)(i / block), i % block);
    MPI_Alltoall(out, (int)block, MPI_INT, in, (int)block, MPI_INT, MPI_COMM_WORLD);
    for (size_t i = 0; i < total; i++)
        if (in[i] != value((int)(i / block), rank, i % block)) MPI_Abort(MPI_COMM_WORLD, 9);
    free(out);
    return MPI_Finalize();
}
