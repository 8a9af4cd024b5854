/* The specification asks for this header even where, as here, there are no extensions. */
#include "shmem.h"
