/* The profile: a subscriber that sums up what each rank's time went to, and what each call and region cost.
 *
 * A rank computes while any of its lanes does. Otherwise it transfers, from when all the partners of one of its
 * operations have arrived until that operation ends. For the rest of the time it waits. */
#pragma once

#include "sim/interfaces.h"

typedef enum rs_activity { RS_COMPUTING, RS_TRANSFERRING, RS_WAITING, RS_ACTIVITIES } rs_activity;

/* The time of a call, a stretch of work or a region. */
typedef struct rs_cost {
    char *name;
    char *place; /* "FILE:LINE", or NULL */
    double time; /* picoseconds */
} rs_cost;

/* An interval that a rank spent on one activity. */
typedef struct rs_stretch {
    int rank;
    rs_activity activity;
    rs_time from, until;
    const char *label; /* of the call or the work; may be NULL */
} rs_stretch;

typedef struct rs_rank_profile {
    rs_time spent[RS_ACTIVITIES];
    rs_time accounted; /* the time up to which spent is known */
    const char *work;  /* the label of its latest compute or kernel */
    int computing;     /* how many of its lanes are */
    bool has_idled;    /* an operation that moves nothing has ended since the accounted time */
} rs_rank_profile;

enum { RS_RECENT_CALL_BITS = 6 };

typedef struct rs_profile {
    int rank_count;
    rs_rank_profile *ranks;
    GArray *calls, *regions; /* of rs_cost, in order of first use; summed over the ranks, with borrowed names */
    uint64_t messages, message_bytes; /* that the ranks asked for; a member's part in a collective is one */

    /* May be set, to be told of each rank's stretches in order. */
    void (*stretch_ended)(void *listener, rs_stretch stretch);
    void *listener;

    GHashTable *call_numbers, *region_numbers, *open_regions;
    guint recent_calls[1 << RS_RECENT_CALL_BITS]; /* a direct-mapped cache of call_numbers */
} rs_profile;

/** Labels are told apart by their addresses, and must outlive the profile. */
rs_profile *rs_profile_new(int ranks);
rs_subscriber rs_profile_subscriber(rs_profile *profile);

/** Call this after the run. Ranks that ended before @p end count as having waited until then. */
void rs_profile_close(rs_profile *profile, rs_time end);
void rs_profile_free(rs_profile *profile);
