/* What a communication library adds to the time that the hardware takes. libraries/ fills this in from the platform's
 * values, and the other models read it.
 *
 * The terms are those of the LogP family of models: an overhead that keeps the core busy for each message, a latency,
 * and a time for each byte. Here the last two come mostly from the links that a message crosses and shares, so this
 * holds only the software's part. docs/model.md gives the platform's name for each value. */
#pragma once

#include "sim/collective_kind.h"
#include "sim/time.h"

#include <stdbool.h>

typedef enum rs_locality { RS_INTRA_NODE, RS_INTER_NODE, RS_LOCALITIES } rs_locality;

static inline rs_locality rs_locality_for(bool between_nodes) {
    return between_nodes ? RS_INTER_NODE : RS_INTRA_NODE;
}

/* What advances a rendezvous or a collective that is in the background. */
typedef enum rs_progress_engine {
    RS_PROGRESS_BY_ITSELF, /* a progress thread, or a library that needs none */
    RS_PROGRESS_OFFLOADED, /* the NIC, except for work that needs a core */
    RS_PROGRESS_IN_CALLS   /* only the rank's own calls */
} rs_progress_engine;

/* How a library's settings narrow or widen the paths that the hardware offers. All zeros changes nothing. */
typedef struct rs_path_limits {
    bool sets_peer_access, sets_gpudirect; /* the two levels below replace the node's own */
    int peer_access, gpudirect;            /* each is an rs_p2p_level */
    bool avoids_nvlink;
    bool uses_sockets; /* there is no RDMA, so GPU data is staged and a core at each end copies every byte */
    int queue_pairs;   /* the hashed routes that a connection is striped over; 0 means 1 */
} rs_path_limits;

/* What an MPI library does with a reduction of buffers that are on a GPU. All zeros reduces them there, at no cost. */
typedef struct rs_host_reductions {
    bool are_used;             /* it copies the buffers to the host, unless it has a kernel for the call */
    bool fetches_result;       /* it also copies the receive buffer there first */
    unsigned kernel_kinds;     /* RS_FOR() each collective that it has a kernel for */
    uint64_t least_for_kernel; /* the bytes from which it uses that */
    rs_time kernel_overhead;   /* of starting such a kernel and waiting for it */
} rs_host_reductions;

/* What an MPI library has been told to use in place of its own choices. All zeros leaves them to it. */
typedef struct rs_mpi_choices {
    const struct rs_algorithm *flat[2][RS_COLLECTIVE_KINDS]; /* by whether the call is a v form */
    const struct rs_algorithm *hierarchical[RS_COLLECTIVE_KINDS];
    unsigned flat_kinds; /* RS_FOR() each collective that must not be hierarchical */
} rs_mpi_choices;

struct rs_endpoints;
struct rs_machine;
struct rs_transport;

typedef struct rs_costs {
    bool on_gpus;         /* the library's buffers are in GPU memory */
    unsigned skips_empty; /* RS_FOR() each collective whose v form sends nothing for an empty block */

    rs_time overhead;       /* of starting one send or receive */
    rs_time launch;         /* of starting a kernel, or a collective made of messages */
    rs_time block_overhead; /* of moving one block of a collective to its place */
    rs_time poll_time;      /* by which each other rank on its node delays a receiver's noticing a message */
    bool local_copies;      /* collectives copy and pack their data, and eager messages go through buffers */
    rs_progress_engine progress;
    uint64_t send_buffer; /* bytes for each peer; 0 if there is no flow control */

    uint64_t eager_limit[RS_LOCALITIES]; /* a longer message is a rendezvous */
    double eager_time[RS_LOCALITIES];    /* picoseconds a byte, for the copies of an eager message */
    rs_time rendezvous_overhead[RS_LOCALITIES];
    uint64_t short_message; /* the most bytes that have the first of these two latencies */
    rs_time short_hop_overhead[RS_LOCALITIES], long_hop_overhead[RS_LOCALITIES];
    rs_time put_overhead[RS_LOCALITIES], get_overhead[RS_LOCALITIES]; /* of a block, as opposed to a scalar */
    double
        link_loss[RS_LOCALITIES]; /* the fraction beyond its bytes that a message takes of NVLink, or of the network */
    double copy_loss;             /* the same for the core that copies it */

    int rails;                 /* the NICs that a rendezvous in host memory is striped over */
    int nics;                  /* the NICs of a node that serve host memory; 0 for all */
    rs_time device_overhead;   /* for each end that is in GPU memory and is reached directly */
    rs_time staging_overhead;  /* for each end that is staged through host memory */
    bool has_gdrcopy;          /* the cores stage an eager message themselves, through a mapping of the GPU's memory */
    uint64_t staging_chunk;    /* the bytes in which the copies of a staged message overlap */
    rs_time proxy_time;        /* of the sender's core, for each remote access between nodes */
    double block_rate;         /* of the one thread block that copies for a collective inside a kernel */
    bool keeps_nvlink_in_node; /* it uses the network between nodes, even in one NVLink domain (no MNNVL) */
    bool has_credits;          /* a sender knows when the receiver is ready, so it sends no control messages */

    rs_path_limits limits;
    rs_host_reductions host_reductions;
    rs_mpi_choices choices;
    /** For a library that picks its own paths: stands in for rs_transport_find(), which it calls with `is_direct` ends.
     *  May be NULL. */
    const struct rs_transport *(*find_transport)(struct rs_machine *machine, const struct rs_endpoints *ends,
                                                 uint64_t bytes, int connection);
} rs_costs;
