#include "models/transport/transport_cache.h"

#include <string.h>

/* The cache is direct-mapped, with a place for each pair of ranks, up to 2^12 places. With many ranks it would only
 * miss, so it is not used. */
enum { MOST_PLACE_BITS = 12, MOST_RANKS = 1 << (MOST_PLACE_BITS - 2), MOST_SHARES = 16 };

/* A pair of ranks has the latency of its control messages in the same place as the transport of its data. */
typedef struct rs_cached_transport {
    uint64_t control_key; /* 0 if the latency is not known */
    rs_time control_latency;
    rs_endpoints ends;
    uint64_t bytes;
    rs_transport transport;
    rs_share shares[MOST_SHARES];
} cached_transport;

static inline bool are_same(rs_endpoints a, rs_endpoints b) {
    return a.from == b.from && a.to == b.to && a.from_memory == b.from_memory && a.to_memory == b.to_memory &&
           a.api == b.api && a.peers == b.peers && a.from_nic == b.from_nic && a.to_nic == b.to_nic &&
           a.is_direct == b.is_direct && a.is_published == b.is_published && a.working_set == b.working_set &&
           a.communicator_size == b.communicator_size;
}

static uint64_t pair_of(const rs_machine *machine, int from, int to) {
    return (uint64_t)from * (uint64_t)machine->ranks + (uint64_t)to;
}

/* @return NULL if the transports between these ranks cannot be cached. */
static inline cached_transport *place_for(rs_machine *machine, int from, int to, rs_api api) {
    bool may_change = (machine->platform->network.follows_load || api == RS_API_NCCL) &&
                      machine->places[from].node != machine->places[to].node;
    if (may_change || machine->ranks > MOST_RANKS) return NULL;
    int bits = MIN(2 * (int)g_bit_storage((gulong)machine->ranks), MOST_PLACE_BITS);
    if (!machine->transport_cache) machine->transport_cache = g_new0(cached_transport, 1 << bits);
    uint64_t pair = pair_of(machine, from, to), places = UINT64_C(1) << bits;
    bool has_own_place = (uint64_t)machine->ranks * (uint64_t)machine->ranks <= places;
    return &machine->transport_cache[has_own_place ? pair : pair * 0x9e3779b97f4a7c15 >> (64 - bits)];
}

G_GNUC_NO_INLINE static const rs_transport *find_and_keep(rs_machine *machine, rs_endpoints ends, uint64_t bytes,
                                                          cached_transport *place) {
    const rs_transport *transport = rs_transport_find(machine, ends, bytes, 0);
    if (!place || transport->count > MOST_SHARES) return transport;
    place->ends = ends;
    place->bytes = bytes;
    place->transport = *transport;
    place->transport.shares =
        memcpy(place->shares, transport->shares, (size_t)transport->count * sizeof *transport->shares);
    return transport;
}

const rs_transport *rs_transport_find_cached(rs_machine *machine, rs_endpoints ends, uint64_t bytes) {
    cached_transport *known = place_for(machine, ends.from, ends.to, ends.api);
    if (known && known->transport.count > 0 && known->bytes == bytes && are_same(known->ends, ends))
        return &known->transport;
    return find_and_keep(machine, ends, bytes, known);
}

rs_time rs_transport_cached_latency(rs_machine *machine, int from, int to, rs_api api) {
    cached_transport *known = place_for(machine, from, to, api);
    uint64_t key = 1 + pair_of(machine, from, to) * RS_APIS + api;
    if (known && known->control_key == key) return known->control_latency;
    rs_endpoints ends = {
        .from = from, .to = to, .from_memory = RS_HOST_MEMORY, .to_memory = RS_HOST_MEMORY, .api = api};
    rs_time latency = rs_transport_find(machine, ends, 0, 0)->latency;
    if (!known) return latency;
    known->control_key = key;
    return known->control_latency = latency;
}
