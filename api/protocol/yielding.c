#include "api/protocol/yielding.h"

#include "api/protocol/system_call.h"

#include <sys/syscall.h>

enum { SLOW_NANOSECONDS = 500000, NANOSECONDS_FOR_A_RANK = 16000 };
enum { GROWTH = 8, LONGEST_BACK_OFF = 1 << 15, QUICK_WAITS_TO_RESET = 256 };

static void back_off(rs_yielder *self) {
    if (self->back_off < LONGEST_BACK_OFF) self->back_off = GROWTH * self->back_off + 1;
    self->waits_to_skip = self->back_off;
    self->quick_waits = 0;
}

bool rs_yield_until(rs_yielder *yielder, bool (*is_over)(const void *wait), const void *wait) {
    if (is_over(wait)) return true;
    if (yielder->waits_to_skip > 0) {
        yielder->waits_to_skip--;
        return false;
    }
    bool has_ended = false, was_slow = false;
    int64_t before = yielder->real_clock();
    for (int yields = 0; yields < yielder->most_yields && !has_ended && !was_slow; yields++) {
        RS_KERNEL(SYS_sched_yield, 0);
        has_ended = is_over(wait);
        int64_t after = yielder->real_clock();
        was_slow = after - before > SLOW_NANOSECONDS + (int64_t)NANOSECONDS_FOR_A_RANK * yielder->ranks;
        before = after;
    }
    if (was_slow || (yielder->must_succeed && !has_ended))
        back_off(yielder);
    else if (++yielder->quick_waits == QUICK_WAITS_TO_RESET)
        yielder->back_off = yielder->quick_waits = 0;
    return has_ended;
}
