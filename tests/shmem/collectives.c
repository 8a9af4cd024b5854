/* Teams, their collectives, and the deprecated ones on active sets. */
#include "check.h"

#include <complex.h>
#include <float.h>
#include <limits.h>

/* A type that is taken for one of another sign or size goes wrong at its extremes. */
#define CHECK_EXTREMES(name, T, least, greatest)                                                                       \
    {                                                                                                                  \
        static T own, result;                                                                                          \
        own = me == 0 ? (greatest) : (least);                                                                          \
        shmem_##name##_max_reduce(SHMEM_TEAM_WORLD, &result, &own, 1);                                                 \
        CHECK(result == (greatest));                                                                                   \
        shmem_##name##_min_reduce(SHMEM_TEAM_WORLD, &result, &own, 1);                                                 \
        CHECK(result == (pes > 1 ? (least) : (greatest)));                                                             \
    }

static void extremes(void) {
    CHECK_EXTREMES(schar, signed char, SCHAR_MIN, SCHAR_MAX)
    CHECK_EXTREMES(uchar, unsigned char, 0, UCHAR_MAX)
    CHECK_EXTREMES(short, short, SHRT_MIN, SHRT_MAX)
    CHECK_EXTREMES(ushort, unsigned short, 0, USHRT_MAX)
    CHECK_EXTREMES(int, int, INT_MIN, INT_MAX)
    CHECK_EXTREMES(uint, unsigned, 0, UINT_MAX)
    CHECK_EXTREMES(ptrdiff, ptrdiff_t, PTRDIFF_MIN, PTRDIFF_MAX)
    CHECK_EXTREMES(size, size_t, 0, SIZE_MAX)
    CHECK_EXTREMES(float, float, -FLT_MAX, FLT_MAX)
    CHECK_EXTREMES(double, double, -DBL_MAX, DBL_MAX)
    CHECK_EXTREMES(longdouble, long double, -LDBL_MAX, LDBL_MAX)
}

static void movement(void) {
    static int source[2 * MOST_PES], dest[MOST_PES * MOST_PES];
    for (int i = 0; i < 2 * MOST_PES; i++) source[i] = 100 * me + i;
    shmem_broadcast(SHMEM_TEAM_WORLD, dest, source, 2, pes - 1);
    CHECK(dest[1] == 100 * (pes - 1) + 1);
    shmem_fcollect(SHMEM_TEAM_WORLD, dest, source, 1);
    for (int pe = 0; pe < pes; pe++) CHECK(dest[pe] == 100 * pe);
    shmem_collect(SHMEM_TEAM_WORLD, dest, source, (size_t)me);
    for (int pe = 0, at = 0; pe < pes; pe++)
        for (int i = 0; i < pe; i++) CHECK(dest[at++] == 100 * pe + i);
    shmem_alltoall(SHMEM_TEAM_WORLD, dest, source, 1);
    for (int pe = 0; pe < pes; pe++) CHECK(dest[pe] == 100 * pe + me);
    shmem_alltoalls(SHMEM_TEAM_WORLD, dest, source, 3, 2, 1);
    for (int pe = 0, at = 0; pe < pes; pe++, at += 3) CHECK(dest[at] == 100 * pe + 2 * me);
}

static void teams(void) {
    static double complex own, sum;
    shmem_team_t evens = NULL, row = NULL, column = NULL;
    int count = (pes + 1) / 2;
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 2, count, NULL, 0, &evens) == 0);
    CHECK((evens == SHMEM_TEAM_INVALID) == me % 2);
    if (evens != SHMEM_TEAM_INVALID) {
        CHECK(shmem_team_my_pe(evens) == me / 2 && shmem_team_translate_pe(evens, me / 2, SHMEM_TEAM_WORLD) == me);
        own = 1 + me * I;
        shmem_sum_reduce(evens, &sum, &own, 1);
        CHECK(creal(sum) == count && cimag(sum) == count * (count - 1));
        shmem_team_destroy(evens);
    }
    CHECK(shmem_team_split_2d(SHMEM_TEAM_WORLD, 3, NULL, 0, &row, NULL, 0, &column) == 0);
    CHECK(shmem_team_my_pe(row) == me % 3 && shmem_team_my_pe(column) == me / 3 && shmem_sync(row) == 0);
}

static void active_sets(void) {
    static long sync[SHMEM_SYNC_SIZE], work[SHMEM_REDUCE_MIN_WRKDATA_SIZE], own, result = -1;
    int count = (pes + 1) / 2;
    own = me + 1;
    if (me % 2) return;
    shmem_broadcast64(&result, &own, 1, 0, 0, 1, count, sync);
    CHECK(result == (me == 0 ? -1 : 1)); /* unlike the new one, it leaves the root alone */
    shmem_barrier(0, 1, count, sync);
    shmem_long_sum_to_all(&result, &own, 1, 0, 1, count, work, sync);
    CHECK(result == (long)count * count);
}

int main(void) {
    start();
    extremes();
    movement();
    teams();
    active_sets();
    return finish();
}
