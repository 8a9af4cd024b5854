/* The profiling interface is declared along with the calls. */
#include "shmem.h"
