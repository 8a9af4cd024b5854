/* Finds the channel that ranksim left for this process. Every process of a rank sees it, wrapper scripts too, but only
 * the one that starts a communication library claims it. */
#pragma once

#include "api/channel/protocol.h"

#include <poll.h>

typedef struct rs_inheritance {
    rs_channel *channel; /* NULL if ranksim did not start the process */
    int memory;
    struct pollfd output[2];
} rs_inheritance;

const rs_inheritance *rs_attached(void);

/** @return false if another process has claimed it. */
bool rs_claim_channel(void);

/** Code that may write runs between these two. */
void rs_note_return(void);
void rs_note_arrival(void);

/** Whether such code has written anything that the host has not read. */
bool rs_has_written(void);
