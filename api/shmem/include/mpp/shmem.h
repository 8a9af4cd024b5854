/* The header's name before OpenSHMEM 1.1. */
#include "../shmem.h"
