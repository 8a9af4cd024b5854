/* The replies that the host holds for a rank until its next answer: received bytes, and completions. */
#pragma once

#include "api/protocol/answer.h"

#include <stddef.h>

/* All zeros is an empty queue. */
typedef struct rs_replies {
    struct rs_held_reply *items;
    uint32_t first, end, capacity; /* the replies from `first` up to `end` have yet to be delivered */
} rs_replies;

/** Add a copy of @p data, which the rank is to store in @p to. If @p to has no address, the data is an rs_completion.
 *  It has at most RS_INLINE_BYTES. */
void rs_replies_add(rs_replies *replies, rs_span to, const void *data);

/** The same, but the queue takes over @p data, which is from g_malloc(). That saves a copy. */
void rs_replies_adopt(rs_replies *replies, rs_span to, char *data);

/** Move the oldest replies to a channel's @p buffer, as many as fit. @return the bytes that they take there. */
uint32_t rs_replies_deliver(rs_replies *replies, char *buffer);

static inline bool rs_replies_are_empty(const rs_replies *replies) {
    return replies->first == replies->end;
}

/** Drop the replies that have not been delivered. */
void rs_replies_discard(rs_replies *replies);

/** Free all the queue's memory, and leave it empty. */
void rs_replies_clear(rs_replies *replies);
