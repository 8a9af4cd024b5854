/* How a rank's core falls short of the ideal: it may be slow, and the system may take it away now and then. This header
 * stands alone so that a rank's own clock can agree with the model's. */
#pragma once

#include "sim/time.h"

typedef struct rs_pace {
    double slowdown;
    rs_time period, detour; /* the core is away once in each period, for this long; 0 for no noise */
    uint64_t seed;
} rs_pace;

/* SplitMix64's. */
static inline uint64_t rs_hash(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

/* How far into period number @p period its detour begins. */
static inline rs_time rs_pace_detour_start(const rs_pace *pace, int64_t period) {
    uint64_t hash = rs_hash(pace->seed + (uint64_t)period * 0x9e3779b97f4a7c15U);
    return (rs_time)(hash % (uint64_t)(pace->period - pace->detour));
}

/* How much of the time until @p time the core was there. */
static inline rs_time rs_pace_presence(const rs_pace *pace, rs_time time) {
    if (pace->detour == 0) return time;
    rs_time into = time % pace->period, away_at = rs_pace_detour_start(pace, time / pace->period);
    return time / pace->period * (pace->period - pace->detour) +
           (into <= away_at ? into : rs_time_max(away_at, into - pace->detour));
}

/** What an ideal core would take for the work that was done from @p start to @p end. */
static inline rs_time rs_pace_work_done(const rs_pace *pace, rs_time start, rs_time end) {
    return rs_time_scale(rs_pace_presence(pace, end) - rs_pace_presence(pace, start), 1 / pace->slowdown);
}

/** When work that begins at @p start, and would take an ideal core @p work, is done. */
static inline rs_time rs_pace_finish(const rs_pace *pace, rs_time start, rs_time work) {
    if (pace->slowdown != 1) work = rs_time_scale(work, pace->slowdown);
    if (pace->detour == 0 || work == 0) return rs_time_add(start, work);
    rs_time useful = work + rs_pace_presence(pace, start);
    int64_t period = useful / (pace->period - pace->detour);
    useful %= pace->period - pace->detour;
    if (period > RS_TIME_LIMIT / pace->period) return RS_TIME_LIMIT;
    return rs_time_add(period * pace->period,
                       useful + (useful > rs_pace_detour_start(pace, period) ? pace->detour : 0));
}
