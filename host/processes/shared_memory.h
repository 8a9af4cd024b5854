/* The file that the host shares with the ranks. It holds their channels, their mailboxes, and after those whatever
 * memory they allocate to share with each other. It is a memfd, so nothing is left behind however the run ends. */
#pragma once

#include "api/protocol/protocol.h"

#include <glib.h>

typedef struct rs_shared_memory {
    int descriptor;
    char *channels; /* the host maps only these */
    uint64_t channel_bytes;
    uint64_t bytes; /* of the whole file */
} rs_shared_memory;

/** Make a zeroed channel for each rank. After a failure there is nothing to close. */
bool rs_shared_memory_open(rs_shared_memory *memory, int ranks, GError **error);
void rs_shared_memory_close(rs_shared_memory *memory);

/** Add at least @p bytes to the file. @return their offset, which is page-aligned; or 0 if there is no room. */
uint64_t rs_shared_memory_grow(rs_shared_memory *memory, uint64_t bytes);

static inline rs_channel *rs_shared_channel(const rs_shared_memory *memory, int rank) {
    return (rs_channel *)(memory->channels + (size_t)rank * RS_CHANNEL_STRIDE);
}
