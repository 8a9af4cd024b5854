/* The work of some code from CUDA source, should it turn out to run in a kernel. */
#pragma once

#include "api/counting/instruction.h"

typedef struct rs_gpu_work {
    int instructions, loaded, stored; /* bytes of device memory */
} rs_gpu_work;

/** @p local_registers carries what is known from one block of a function to the next, and starts as 0. */
rs_gpu_work rs_count_gpu_work(const rs_instruction *instructions, int count, rs_registers *local_registers);
