/* Follows a timeline, and sums up what the ranks' time went to.
 *
 * A rank computes while any of its lanes does. Otherwise it transfers, from when the partners of one of its operations
 * have all come until that ends. For the rest it waits. */
#pragma once

#include "sim/diagnosis.h"
#include "sim/engine.h"

typedef struct rs_stretch {
    int rank;
    rs_activity activity;
    rs_time from, until;
    const char *label; /* of the call or the work; may be NULL */
} rs_stretch;

typedef struct rs_rank_profile {
    rs_time spent[RS_ACTIVITIES];
    rs_time accounted;
    const char *work; /* the label of the latest */
    int computing;    /* lanes */
    bool has_idled;   /* since the accounted time */
} rs_rank_profile;

typedef struct rs_profile {
    int rank_count;
    rs_rank_profile *ranks;
    GArray *calls, *regions; /* of rs_cost, in order of first use; summed over the ranks, with borrowed names */
    uint64_t messages, message_bytes; /* that the ranks asked for; a member's part in a collective is one */

    /* May be set, to be told of each rank's stretches in order. */
    void (*stretch_ended)(void *listener, rs_stretch stretch);
    void *listener;

    GHashTable *call_numbers, *region_numbers, *open_regions;
} rs_profile;

/** Labels are told apart by their addresses, and must outlive the profile. */
rs_profile *rs_profile_new(int ranks);
rs_subscriber rs_profile_subscriber(rs_profile *profile);

/** Ranks that ended before @p end have waited until then. */
void rs_profile_close(rs_profile *profile, rs_time end);
void rs_profile_free(rs_profile *profile);
