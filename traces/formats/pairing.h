/* Finding the peers of sends and receives that name only their process group, as those of Chakra's converter do. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct rs_unaddressed {
    int rank;
    bool is_send;
    int64_t bytes;
    int peer; /* -1 until it is known */
} rs_unaddressed;

/** Whether all @p messages (of rs_unaddressed) have peers, and each rank receives from another as many as that sends.
 */
bool rs_peers_agree(const GArray *messages);

/** Give every one of a group's @p messages a peer. They come rank by rank, each rank's in its own order.
 *  @return FALSE if some are left, with no other rank to pair them with. */
gboolean rs_guess_peers(GArray *messages);
