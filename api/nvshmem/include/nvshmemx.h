/* The extensions are declared along with the other calls. */
#include "nvshmem.h"
