/* Where an operation comes from, and where its data lies. The engine only carries these from the front end to the
 * model. This header stands alone so that code loaded into a rank can use it. */
#pragma once

typedef enum rs_api {
    RS_API_MPI,
    RS_API_SHMEM,
    RS_API_CUDA,
    RS_API_NCCL,
    RS_API_NVSHMEM,
    RS_API_NVSHMEM_IBGDA, /* the program asks for IBGDA, in place of the platform's transport */
    RS_APIS
} rs_api;

enum { RS_MOST_GPUS = 72 }; /* in a node */

typedef enum rs_memory {
    RS_HOST_MEMORY,
    RS_DEVICE_MEMORY, /* of the GPU that the rank is placed beside */
    RS_GPU_MEMORY,    /* plus the number of any GPU in the rank's node */
    RS_MEMORIES = RS_GPU_MEMORY + RS_MOST_GPUS
} rs_memory;
