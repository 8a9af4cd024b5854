/* usage: scribble SEED
 * Rank 1 writes over some of its channel, as a stray pointer would, between calls that have and have not been read. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 6, VALUES = 100, BUSY_BYTES = 4096 };

static unsigned char *find_channel(void) {
    char line[512];
    unsigned long start = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps))
        if (strstr(line, "memfd:ranksim")) start = strtoul(line, NULL, 16);
    if (maps) fclose(maps);
    if (!start) exit(99);
    return (unsigned char *)start;
}

static void scribble(unsigned *seed) {
    unsigned char *channel = find_channel();
    int length = 1 << rand_r(seed) % 13, start = rand_r(seed) % (BUSY_BYTES - length + 1), style = rand_r(seed) % 3;
    for (int i = start; i < start + length; i++)
        channel[i] = (unsigned char)(style == 0 ? 0 : style == 1 ? 0xff : rand_r(seed));
}

int main(int argc, char **argv) {
    int rank = 0, size = 0, values[VALUES];
    unsigned seed = (unsigned)atoi(argv[1]);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < VALUES; i++) values[i] = rank + i;
    for (int round = 0, fatal = rand_r(&seed) % ROUNDS; round < ROUNDS; round++) {
        for (int tag = 0; tag < 3; tag++) MPI_Send(values, VALUES, MPI_INT, (rank + 1) % size, tag, MPI_COMM_WORLD);
        if (rank == 1 && round == fatal) scribble(&seed);
        for (int tag = 0; tag < 3; tag++)
            MPI_Recv(values, VALUES, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Scan(MPI_IN_PLACE, values, VALUES, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    for (int i = 0; i < VALUES; i++) printf("%d%c", values[i], i + 1 < VALUES ? ' ' : '\n');
    printf("rank %d ended at %.9f\n", rank, MPI_Wtime());
    return MPI_Finalize();
}
