/* A cache of transports. Programs send the same messages again and again, and finding the transport is a
 * sixth of what a short one costs to simulate. */
#pragma once

#include "models/transport/transport.h"

/** As rs_transport_find() for connection 0, but quicker the second time. The result cannot be changed afterwards. */
const rs_transport *rs_transport_find_cached(rs_machine *machine, rs_endpoints ends, uint64_t bytes);

/** The latency of the transport that @p api has for an empty message between the host memories of two ranks. */
rs_time rs_transport_cached_latency(rs_machine *machine, int from, int to, rs_api api);
