/* Failed polls, gathered into stretches. A library advances its transfers in each poll, so a trace must say when they
 * were, but a program can make millions. This header needs only libc, since the recorder uses it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    RS_SPIN_GAP_NS = 500,   /* a loop with no more than this between its polls does nothing else */
    RS_DENSE_GAP_NS = 5000, /* polls that are this close always make one stretch */
    RS_POLL_RESOLUTION = 64,
};

/** Whether a poll that comes @p gap after a stretch joins it. The rank has polled in vain for @p age, with no other
 *  call. Progress in a replay is then early by at most 1/64 of that, and the stretches grow with its logarithm. */
static inline bool rs_poll_joins_stretch(int64_t gap_ns, int64_t age_ns) {
    return gap_ns <= RS_DENSE_GAP_NS || gap_ns <= age_ns / RS_POLL_RESOLUTION;
}

/* Polls with next to nothing between them. If the last one succeeds, they were a wait, and no part of the work. */
typedef struct rs_spin {
    int64_t begin, end; /* in nanoseconds */
    int64_t long_gaps;  /* their sum */
} rs_spin;

/** Whether the spin goes on after @p gap_ns. Interrupts make some gaps long, so those may take an eighth of it. */
static inline bool rs_spin_goes_on(rs_spin *spin, int64_t gap_ns) {
    if (gap_ns <= RS_SPIN_GAP_NS) return true;
    spin->long_gaps += gap_ns;
    return spin->long_gaps <= (spin->end - spin->begin) / 8;
}
