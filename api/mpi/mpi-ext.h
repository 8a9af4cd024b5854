/* What Open MPI has in this header, and programs look for there. */
#ifndef RANKSIM_MPI_EXT_H
#define RANKSIM_MPI_EXT_H

#include "mpi.h"

#define MPIX_CUDA_AWARE_SUPPORT 1

#ifdef __cplusplus
extern "C"
#endif
    int
    MPIX_Query_cuda_support(void);

#endif
