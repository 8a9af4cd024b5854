/* Links and routes. Everything that bytes can queue for is a link, from a memory bus to a cable. */
#pragma once

#include "text/units.h"

#include <math.h>
#include <stdbool.h>

typedef enum rs_link_kind {
    RS_LINK_MEMORY, /* a socket's or a GPU's memory bus, which reads and writes share */
    RS_LINK_SOCKET,
    RS_LINK_PCIE,
    RS_LINK_NVLINK,
    RS_LINK_MESSAGES, /* a NIC's message rate; its bandwidth is in messages a second */
    RS_LINK_PORT,     /* the cable at a NIC */
    RS_LINK_FABRIC,   /* a cable between switches */
    RS_LINK_KINDS
} rs_link_kind;

/* One direction of a connection. */
typedef struct rs_link {
    rs_link_kind kind;
    bool is_unshared; /* each flow may have all of its bandwidth, so it only caps its routes */
    double bandwidth; /* of payload, in bytes a second */
} rs_link;

#define RS_WHOLE_NETWORK "network"

/* Where a link is, by the names of what it joins. */
typedef struct rs_link_ends {
    rs_label from, to;
    bool returns; /* it leads away from the middle, to a port or a device */
    int port;     /* that it is plugged into, or -1 */
    int number;   /* among several cables between the same two, or -1 */
} rs_link_ends;

static inline rs_link_ends rs_link_between(rs_label outer, rs_label inner, bool returns) {
    return (rs_link_ends){returns ? inner : outer, returns ? outer : inner, returns, -1, -1};
}

/* Links in travel order. All zeros is an empty route; free links with g_free(). */
typedef struct rs_route {
    uint32_t *links;
    int count, capacity;
    int64_t latency; /* picoseconds */
    double cap;      /* on the rate, from links that are not shared; once the route has been reset */
} rs_route;

static inline void rs_route_add(rs_route *route, uint32_t link, int64_t latency) {
    if (route->count == route->capacity) {
        route->capacity = 2 * route->capacity + 16;
        route->links = g_renew(uint32_t, route->links, route->capacity);
    }
    route->links[route->count++] = link;
    route->latency += latency;
}

static inline void rs_route_reset(rs_route *route) {
    route->count = 0;
    route->latency = 0;
    route->cap = INFINITY;
}

static inline int rs_divide_up(int64_t amount, int64_t by) {
    return (int)((amount + by - 1) / by);
}
