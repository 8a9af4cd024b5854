/* The inside of a node, as a graph: a PCIe tree under each socket, links between the sockets, and NVLink between the
 * GPUs. All nodes of a platform are alike, so there is one of these, with its routes worked out in advance. */
#pragma once

#include "platforms/document.h"
#include "platforms/link.h"

#include <stdbool.h>

enum { RS_MOST_PCIE_DEPTH = 4, RS_NO_NODE_LINK = -1 };

typedef enum rs_device_kind { RS_SOCKET, RS_GPU, RS_NIC, RS_PCIE_SWITCH, RS_DEVICE_KINDS } rs_device_kind;

/** "cpu", "gpu", "nic" and "pcie": with a number after it, a device's name. */
extern const char *const rs_device_prefixes[RS_DEVICE_KINDS];

typedef struct rs_device {
    rs_device_kind kind;
    int number; /* among its kind */
    int parent; /* the device above it in the PCIe tree; -1 for a socket */
    int socket;
    int up_link;     /* to the parent; the link back has the next id */
    int inside_link; /* a socket's or GPU's memory bus; a NIC's message rate, outgoing and then incoming */
} rs_device;

typedef struct rs_node_route {
    uint16_t links[2 * (RS_MOST_PCIE_DEPTH + 1) + 3];
    uint8_t count;
    bool crosses_cpu;
    int64_t latency;
} rs_node_route;

/* Which PCIe paths can carry GPU memory directly, rather than by way of a copy in host memory. */
typedef enum rs_reach { RS_REACH_NEVER, RS_REACH_SWITCH, RS_REACH_ALWAYS } rs_reach;

typedef struct rs_node {
    int count[RS_DEVICE_KINDS], first[RS_DEVICE_KINDS];
    rs_device *devices; /* by kind, in the order above */
    GArray *links;      /* of rs_link */
    rs_node_route *routes;

    int cores, threads, numa_domains; /* cores and NUMA domains a socket; threads a core */
    double frequency, copy_rate, reduce_rate, stream_rate, fault_rate; /* of one core */
    uint64_t cache, shared_cache;                                      /* of one core, and of one socket */
    double cached_load; /* what a cached byte puts on the memory bus, if another puts 1 */
    int64_t memory_latency, nic_latency;
    rs_reach peer_access, gpudirect;

    int nvswitches, nvlinks_per_gpu;
    bool nvswitches_reduce;
    int64_t nvlink_latency;
    int *nvlink_width; /* [from * gpus + to]: NVLinks in the mesh between two GPUs */
    int *nvlink;       /* [from * gpus + to]: their link; behind NVSwitches, [gpu] is the link up, and down is next */
} rs_node;

/** @p node must start as zeros, and needs rs_node_clear() even after a failure. */
gboolean rs_node_build(rs_node *node, const rs_document *document, GError **error);
void rs_node_clear(rs_node *node);

static inline int rs_node_device(const rs_node *node, rs_device_kind kind, int number) {
    return node->first[kind] + number;
}

/** The way over PCIe and the sockets between two devices other than PCIe switches. A socket at either end stands for
 *  its memory, whose bus is on the route. */
static inline const rs_node_route *rs_node_route_between(const rs_node *node, int from, int to) {
    return &node->routes[from * node->first[RS_PCIE_SWITCH] + to];
}

/** The way over NVLink between two GPUs, by their numbers. @return false if they have none. */
bool rs_node_nvlink_route(const rs_node *node, int from, int to, rs_node_route *route);

/** One of the NICs nearest to @p device. Successive values of @p turn take equally near ones in turn. */
int rs_node_nearest_nic(const rs_node *node, int device, int turn);

rs_link_ends rs_node_link_ends(const rs_node *node, int link);

/* For the files that build a node. */
int rs_node_add_link(rs_node *node, rs_link_kind kind, double bandwidth);
gboolean rs_node_build_nvlink(rs_node *node, const rs_document *document, GError **error);
