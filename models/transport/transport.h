/* Picks the transport between two buffers, and lists the links that it loads.
 *
 *     Buffers           Transport
 *     Host, one node    Shared memory: the receiver's core copies from one memory to the other
 *     Host, two nodes   RDMA through the nearest NIC, with a rendezvous striped over several rails; or TCP, which also
 *                       loads the cores at both ends
 *     GPU, one node     NVLink; else peer access over PCIe, if the platform allows it; else staged
 *     GPU, one domain   NVLink, through the NVSwitches that the nodes of a rack share
 *     GPU, two nodes    GPUDirect RDMA, if the platform allows it; else staged
 *
 * A staged message is copied through host memory. The machine has room for one transport, so a result lasts only until
 * the next is found. */
#pragma once

#include "models/causes.h"
#include "models/machine_state.h"

/* The two buffers of a transfer. */
typedef struct rs_endpoints {
    int from, to; /* ranks */
    rs_memory from_memory, to_memory;
    rs_api api;
    int8_t from_nic, to_nic; /* 1 + the number of the NIC that the library picks; 0 leaves it to the transport */
    bool is_direct;          /* It bypasses the library's own find_transport. */
    bool is_published;       /* The node's other ranks read the same buffer at the same time. */
    int communicator_size;   /* of a send by NCCL, whose channels depend on it; 0 if it is not known */
    int peers;               /* that the sender addresses in turn, for a NIC's cache; 0 if that is not known */
    uint64_t working_set;    /* the bytes that compete for the cache at each end; 0 if none are cached */
} rs_endpoints;

/* Out of a GPU, over the network, and into a GPU. */
enum { RS_MOST_STAGES = 3 };

/* What the time goes to when a transfer is held back by its sender's core link, or by its cap. */
typedef struct rs_limit_causes {
    uint8_t of_core, of_cap;
} rs_limit_causes;

typedef struct rs_transport {
    rs_share *shares; /* the links, in the order in which the data crosses them */
    int count, capacity;
    rs_time latency;              /* of the links alone */
    bool between_nodes;           /* It crosses the network. */
    bool is_shared_memory;        /* Both ends are in the host memory of one node. */
    bool stages_source;           /* The sender's end is one of the staged ones. */
    double cap;                   /* on the rate, from other jobs' traffic or NCCL's channels; else INFINITY */
    rs_limit_causes causes;       /* copying and the fabric, unless a GPU library says otherwise */
    int stripes;                  /* the NICs that it is divided among, if it crosses the network */
    int direct_ends, staged_ends; /* how many of the ends in GPU memory are reached directly, and how many are staged */
    int stage_count,
        stage_end[RS_MOST_STAGES]; /* a staged message is copied more than once; where each copy's shares end */
} rs_transport;

/** Append a link, of which each byte takes @p weight. */
static inline void rs_add_share(rs_transport *transport, uint32_t link, double weight) {
    if (transport->count == transport->capacity) {
        transport->capacity = 2 * transport->capacity + 32;
        transport->shares = g_renew(rs_share, transport->shares, transport->capacity);
    }
    transport->shares[transport->count++] = (rs_share){link, weight};
}

/** @p bytes decide the number of rails, and whether a NIC's message rate counts. Connections with different numbers
 *  hash to different routes. */
const rs_transport *rs_transport_find(rs_machine *machine, rs_endpoints ends, uint64_t bytes, int connection);

/* These three change the transport that rs_transport_find() has just returned. */

/** For a flow that stands for all the traffic of its ports: turn the transport's cap into more load on them. */
void rs_transport_spread_cap(rs_machine *machine);

/** Keep only the part that leads to the first switch, or away from the last, with half the latency. */
void rs_transport_halve(rs_machine *machine, bool first_half);

/** Have each byte also take @p picoseconds of the core of the sender, @p rank. That stands for whatever its sends
 * share, such as a proxy thread or thread blocks, and @p cause says which. */
void rs_transport_add_core(rs_machine *machine, int rank, double picoseconds, int cause);

/** The bytes a second of a flow that has these links to itself. The slowest link goes in @p limit, unless that is
 *  NULL. */
double rs_idle_rate(const rs_machine *machine, const rs_share *shares, int count, uint32_t *limit);

/** Whether a message waits for its receive to be posted before it moves. */
bool rs_needs_rendezvous(const rs_machine *machine, rs_endpoints ends, uint64_t bytes);

/** The time from the end of a message's flow to its arrival: the links' latency, and the library's costs. */
rs_time rs_transport_delay(const rs_transport *transport, const rs_costs *costs, uint64_t bytes);

/** Whether a message of @p bytes is staged by synchronous copies of CUDA's, as opposed to GDRCopy or not at all. */
bool rs_is_staged_by_cuda(const rs_transport *transport, const rs_costs *costs, uint64_t bytes);

static inline bool rs_is_between_nodes(const rs_machine *machine, rs_endpoints ends) {
    return machine->places[ends.from].node != machine->places[ends.to].node;
}

/* How far apart two buffers are. */
typedef enum rs_reach {
    RS_REACH_NODE,
    RS_REACH_DOMAIN, /* GPUs of different nodes that the library joins by NVLink */
    RS_REACH_NETWORK
} rs_reach;

static inline rs_reach rs_reach_of(const rs_machine *machine, rs_endpoints ends) {
    if (!rs_is_between_nodes(machine, ends)) return RS_REACH_NODE;
    bool shares_nvlink =
        machine->platform->has_nvlink_domains && ends.from_memory != RS_HOST_MEMORY &&
        ends.to_memory != RS_HOST_MEMORY &&
        rs_machine_nvlink_domain(machine, ends.from, ends.api) == rs_machine_nvlink_domain(machine, ends.to, ends.api);
    return shares_nvlink ? RS_REACH_DOMAIN : RS_REACH_NETWORK;
}

/** Which of a library's costs apply. Across an NVLink domain, a library that runs on the GPUs loads and stores as it
 *  does in a node, while one that runs on the host still exchanges its control messages over the network. */
static inline rs_locality rs_locality_of(const rs_machine *machine, rs_endpoints ends) {
    rs_reach reach = rs_reach_of(machine, ends);
    return rs_locality_for(reach == RS_REACH_NETWORK ||
                           (reach == RS_REACH_DOMAIN && !machine->costs[ends.api].on_gpus));
}
