#include "lab.h"

enum { SWEEPS_BETWEEN_TESTS = 40 };

void solve(double tolerance) {
    double change = 0;
    do {
        for (int i = 0; i < SWEEPS_BETWEEN_TESTS; i++) change = sweep();
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    } while (change >= tolerance);
}
