/* Finds and maps the channel that ranksim left for this process. Every process of a rank sees it, wrapper scripts too,
 * but only the one that starts a communication library claims it. */
#pragma once

#include "api/protocol/protocol.h"

typedef struct rs_channel_attachment {
    rs_channel *channel;   /* NULL if ranksim did not start the process */
    rs_mailbox *mailboxes; /* NULL until the channel is claimed, and in a run that has none */
    rs_rank_record record; /* a copy, which is further from any stray pointer */
    int memory;            /* the descriptor of the shared file */
    int output, errors;    /* the reading ends of the rank's own stdout and stderr */
} rs_channel_attachment;

#pragma GCC visibility push(default)

/** The rank's record, or NULL if the process was not started by ranksim. */
const rs_rank_record *rs_client_record(void);

#pragma GCC visibility pop

/** The result is never NULL. The first call maps the channel, and may come from any library's constructor. */
const rs_channel_attachment *rs_attached(void);

/** Copy the record again, since the host revises it once it knows which libraries are in use. */
void rs_reread_record(void);

/** Make this process the rank, and hide the channel from programs that it starts.
 *  @return false if another process has claimed it. */
bool rs_claim_channel(void);
