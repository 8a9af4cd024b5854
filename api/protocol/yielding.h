/* Waits for another process by yielding the core. That is quicker than sleeping if the wait is about to end, and unlike
 * spinning it lets the other process run even on a single core. But on a busy machine a yield hands a whole time slice
 * to some other program. So after a slow yield the next few waits skip yielding, and their number grows exponentially
 * while that keeps happening. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* One kind of wait. Its user sets the first four fields, and leaves the others zero. */
typedef struct rs_yielder {
    int most_yields;
    int ranks;                   /* that may take a turn during one yield, which makes it longer without being slow */
    bool must_succeed;           /* a wait that outlasts its yields counts as slow too */
    int64_t (*real_clock)(void); /* gives monotonic nanoseconds; a rank's usual clocks are simulated */
    int waits_to_skip, back_off, quick_waits;
} rs_yielder;

/** Yield while @p is_over says no of @p wait, unless that has not been paying. @return whether the wait is over. */
bool rs_yield_until(rs_yielder *yielder, bool (*is_over)(const void *wait), const void *wait);
