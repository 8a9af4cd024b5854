/* A value in shared memory that one process sets and another waits on: a futex, with a flag that saves the system call
 * when nobody sleeps. A signal has one waiter at a time, and all zeros is a valid one.
 *
 * A rank's usual core numbers are simulated, so the callers supply the real ones. */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct rs_signal {
    alignas(64) _Atomic uint32_t value;
    _Atomic uint32_t sleeping; /* whether the waiter is in the kernel */
    _Atomic int cpu;           /* the real core on which it was last raised */
} rs_signal;

/** Set the value, and wake the waiter. @p cpu is the real core that the caller is on. */
void rs_signal_raise(rs_signal *signal, uint32_t value, int cpu);

/** Tell the processor that this is an iteration of a spin loop. */
static inline void rs_spin_once(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/** Spin for a few microseconds while the value is @p seen, unless the signal was last raised on the caller's own @p
 * cpu.
 *  @return whether it saw the value change. */
bool rs_signal_spin(rs_signal *signal, uint32_t seen, int cpu);

enum { RS_NO_TIMEOUT = -1 };

/** Sleep while the value is @p seen, for at most @p milliseconds or with RS_NO_TIMEOUT. It may return early.
 *  @return whether the value has changed. */
bool rs_signal_wait(rs_signal *signal, uint32_t seen, int milliseconds);
