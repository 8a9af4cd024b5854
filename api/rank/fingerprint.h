/* Hashes of the program's state, as seen from inside one of its calls. They leave out the clock and all else that this
 * library keeps for itself. Each gives 0 if it cannot tell. */
#pragma once

#include <stdint.h>

/** Of the place where the call returns, the registers that it preserves, and the stack near the caller. It is quick. */
uint64_t rs_fingerprint_caller(void);

/** Of those and all writable memory. It is 0 if a thread, a timer or another process could change that unasked. */
uint64_t rs_fingerprint_process(void);

/** About how many bytes that has to read. */
uint64_t rs_resident_bytes(void);
