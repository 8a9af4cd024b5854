#include "api/protocol/signal.h"

#include "api/protocol/system_call.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>

void rs_signal_raise(rs_signal *signal, uint32_t value, int cpu) {
    atomic_store_explicit(&signal->cpu, cpu, memory_order_relaxed);
    atomic_store(&signal->value, value);
    if (atomic_load(&signal->sleeping)) RS_KERNEL(SYS_futex, (long)&signal->value, FUTEX_WAKE, 1);
}

bool rs_signal_spin(rs_signal *signal, uint32_t seen, int cpu) {
    enum { SPINS = 400 };
    if (atomic_load(&signal->cpu) == cpu) return false;
    for (int spin = 0; spin < SPINS; spin++) {
        if (atomic_load(&signal->value) != seen) return true;
        rs_spin_once();
    }
    return false;
}

bool rs_signal_wait(rs_signal *signal, uint32_t seen, int milliseconds) {
    bool changed = atomic_load(&signal->value) != seen;
    if (changed || milliseconds == 0) return changed;
    struct timespec limit = {.tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1000000L};
    atomic_store(&signal->sleeping, 1);
    RS_KERNEL(SYS_futex, (long)&signal->value, FUTEX_WAIT, seen, milliseconds == RS_NO_TIMEOUT ? 0 : (long)&limit);
    atomic_store(&signal->sleeping, 0);
    return atomic_load(&signal->value) != seen;
}
