/* The platform's "nccl" values, read once for a machine, and the NICs that they leave to each GPU. */
#pragma once

#include "models/machine_state.h"

typedef enum rs_nccl_protocol { RS_LL, RS_LL128, RS_SIMPLE, RS_PROTOCOLS } rs_nccl_protocol;

/** Their names as NCCL_PROTO spells them, ending with NULL. */
extern const char *const rs_nccl_protocol_names[RS_PROTOCOLS + 1];

/* What a kernel costs with one protocol, or with NVLS. */
typedef struct rs_kernel_costs {
    rs_time launch;
    rs_time local_hop, network_hop, tree_hop; /* of a thread block's flags and fences, for one step */
    double channel_rate;
} rs_kernel_costs;

/* The thread on the CPU that drives the network for a GPU. */
typedef struct rs_proxy_costs {
    rs_time latency, gap, ll_gap, send_time;
    double ll_rate;     /* INFINITY if there is no limit */
    double socket_rate; /* INFINITY with RDMA */
} rs_proxy_costs;

/* The NICs that one GPU uses. NCCL and its plugins fuse those that a GPU has to itself into one device. */
typedef struct rs_gpu_nics {
    uint64_t mask;
    int distance; /* in links */
    bool is_near; /* The path needs no CPU, or only C2C. */
} rs_gpu_nics;

typedef struct rs_nccl_state {
    char *refusal; /* what is wrong with the values; or NULL */
    int release;   /* 27 for 2.27 */
    int min_channels, max_channels, min_ctas, max_ctas;
    int channels, local_channels, channels_per_net_peer; /* 0 leaves each to NCCL */
    int nvls_channels, cross_nic, iterations;
    bool nvls, sharp, pxn, uses_tcp, keeps_to_rails;
    bool bars_sharp;                    /* The user has turned it off, so it is not used even by name. */
    const char *algorithms, *protocols; /* lists as in NCCL_ALGO and NCCL_PROTO; NULL allows all */
    int forced_protocol;                /* or -1 */
    double buffer, nvls_chunk;          /* bytes; the second is 0 if it is left to NCCL */
    double reported_latency;            /* microseconds */

    rs_kernel_costs kernels[RS_PROTOCOLS], nvls_kernel;
    rs_proxy_costs proxy;
    rs_time head_time; /* of an NVLS block, for each head whose part it copies */
    double tree_rate, send_channel_rate;

    rs_gpu_nics *nics;        /* [kind * the most GPUs of a node + gpu] */
    GHashTable *send_layouts; /* for sends.c */
} rs_nccl_state;

/** The machine owns the result. */
rs_nccl_state *rs_nccl_state_of(rs_machine *machine);

/** The NICs of the GPU with the number @p gpu in a node of this @p kind. */
const rs_gpu_nics *rs_nccl_nics_of(rs_machine *machine, const rs_node_kind *kind, int gpu);

/** A bit for each NIC of @p host whose cable is dead. */
uint64_t rs_nccl_dead_nics(const rs_machine *machine, int host);

/** What the values of @p document do to the paths that NCCL may take. */
rs_path_limits rs_nccl_path_limits(const rs_document *document);
