#include "lab.h"

void sum_gradients(float *data, int layers, int count) {
    (layers * count < 100 ? sum_by_mpi : sum_by_nccl)(data, layers * count);
}
