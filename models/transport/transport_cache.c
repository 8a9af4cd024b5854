#include "models/transport/transport_cache.h"

#include <string.h>

/* The cache has about two places for each pair of ranks, up to 2^12. With many ranks it would only miss, so it is not
 * used. */
enum { MOST_PLACE_BITS = 12, MOST_SHARES = 16 };

typedef struct rs_cached_transport {
    rs_endpoints ends;
    uint64_t bytes;
    rs_transport transport;
    rs_share shares[MOST_SHARES];
} cached_transport;

static bool are_same(rs_endpoints a, rs_endpoints b) {
    return a.from == b.from && a.to == b.to && a.from_memory == b.from_memory && a.to_memory == b.to_memory &&
           a.api == b.api && a.peers == b.peers && a.from_nic == b.from_nic && a.to_nic == b.to_nic &&
           a.is_direct == b.is_direct && a.is_published == b.is_published && a.working_set == b.working_set &&
           a.communicator_size == b.communicator_size;
}

const rs_transport *rs_transport_find_cached(rs_machine *machine, rs_endpoints ends, uint64_t bytes) {
    bool may_change =
        (machine->platform->network.follows_load || ends.api == RS_API_NCCL) && rs_is_between_nodes(machine, ends);
    if (may_change || machine->ranks > 1 << (MOST_PLACE_BITS - 2)) return rs_transport_find(machine, ends, bytes, 0);
    int bits = MIN(2 * (int)g_bit_storage((gulong)machine->ranks) + 1, MOST_PLACE_BITS);
    if (!machine->transport_cache) machine->transport_cache = g_new0(cached_transport, 1 << bits);
    uint64_t key = ((uint64_t)ends.from * (uint64_t)machine->ranks + (uint64_t)ends.to) * 2 + (bytes > 0);
    cached_transport *known = &machine->transport_cache[key * 0x9e3779b97f4a7c15 >> (64 - bits)];
    if (known->transport.count > 0 && known->bytes == bytes && are_same(known->ends, ends)) return &known->transport;
    const rs_transport *transport = rs_transport_find(machine, ends, bytes, 0);
    if (transport->count > MOST_SHARES) return transport;
    known->ends = ends;
    known->bytes = bytes;
    known->transport = *transport;
    known->transport.shares =
        memcpy(known->shares, transport->shares, (size_t)transport->count * sizeof *transport->shares);
    return transport;
}
