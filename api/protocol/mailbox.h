/* What ranks share in order to run ahead of time; see api/runtime/run_ahead.h.
 *
 * Each ordered pair of ranks has a mailbox, in which the sender leaves copies of its latest short messages. The copies
 * are only a short cut, since every message goes to the host too. So the sender never waits for room, and a receiver
 * ignores a slot whose checksum is wrong. The mailboxes follow the channels in the shared file. */
#pragma once

#include "api/protocol/checksum.h"

#include <stdalign.h>
#include <stdatomic.h>

enum { RS_MOST_MAILBOX_RANKS = 8, RS_MAILBOX_SLOTS = 16, RS_MAILBOX_MESSAGE_BYTES = 1024 };

typedef struct rs_mailbox_header {
    uint64_t context;
    int tag, source_label;
    uint64_t bytes;
} rs_mailbox_header;

typedef struct rs_mailbox_message {
    rs_mailbox_header header;
    char data[RS_MAILBOX_MESSAGE_BYTES];
} rs_mailbox_message;

/* A pair's messages are numbered from 1. Message N goes in slot N % RS_MAILBOX_SLOTS. */
typedef struct rs_mailbox_slot {
    alignas(64) _Atomic uint64_t sequence; /* it is written last */
    uint64_t checksum;                     /* of the sequence number and the message */
    int cpu;                               /* the real core that the sender was on */
    rs_mailbox_message message;
} rs_mailbox_slot;

typedef struct rs_mailbox {
    rs_mailbox_slot slots[RS_MAILBOX_SLOTS];
} rs_mailbox;

/** The bytes of all the mailboxes of a run, which has none if it has many @p ranks. */
static inline uint64_t rs_mailbox_bytes(int ranks) {
    return ranks <= RS_MOST_MAILBOX_RANKS ? (uint64_t)ranks * (uint64_t)ranks * sizeof(rs_mailbox) : 0;
}

/* A receive that may run ahead is a race between the rank, which looks in a mailbox, and the host, which answers. Each
 * tries to raise the channel's count of races from N to N + 1, and the one that succeeds has won. */

/** How the channel holds that @p count: in the low half of a word, with a checksum in the high half. */
static inline uint64_t rs_race_word(uint32_t count) {
    return (rs_hash(count) | 1) << 32 | count;
}

/** Try to win the race that follows the first @p count. @return false if @p word has changed; @p found then gets it. */
static inline bool rs_win_race(_Atomic uint64_t *word, uint32_t count, uint64_t *found) {
    *found = rs_race_word(count);
    return atomic_compare_exchange_strong(word, found, rs_race_word(count + 1));
}
