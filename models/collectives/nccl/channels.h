/* NCCL's channels. Each is one thread block on every GPU, with its own ring or tree and its own share of the data. NCCL
 * spreads them over the NVLinks and NICs, so that together they use all of them (graph/search.cc and graph/connect.cc).
 *
 * A channel is a set of hops between junctions. A junction is a place where data is held or reduced: a GPU, or a switch
 * that reduces. A hop forwards a slice from its source junction once every hop into that junction has delivered it.
 * Hops are listed so that each comes after those that feed it. */
#pragma once

#include "models/collectives/nccl/algorithms.h"
#include "models/collectives/nccl/communicator.h"
#include "models/collectives/schedule.h"
#include "models/transport/transport.h"

/* A hop to or from a switch that reduces is half of the path between two members. */
typedef enum rs_hop_part { RS_WHOLE_PATH, RS_TO_SWITCH, RS_FROM_SWITCH } rs_hop_part;

typedef struct rs_hop {
    int from, to;     /* the members whose path it takes */
    int source, sink; /* junctions */
    rs_hop_part part;
    uint64_t exit_nics; /* a bit for each that it must leave its node by; 0 leaves that to the path */
    rs_time latency;    /* of its links alone */
    bool between_nodes;
    bool is_slowed; /* by other jobs' traffic */
} rs_hop;

/* What some number of channels together put on the links, for each byte that one of them moves over each hop. */
typedef struct rs_channel_load {
    GArray *shares;                   /* of rs_share, with each link once */
    double idle_rate;                 /* of one channel, on an otherwise idle machine */
    uint32_t limit;                   /* the link that sets that rate */
    bool is_slowed;                   /* That link is the limit because of other jobs' traffic. */
    double rates[RS_LOCALITIES];      /* the same on the links inside the nodes alone, and on the network's alone */
    rs_time latencies[RS_LOCALITIES]; /* of the slowest hop of each kind, or -1 if there is none */
    bool is_one_chain;                /* The channels are chains that all pass the members in one order. */
} rs_channel_load;

/* The channels of one algorithm for one collective and root on one group. Each is laid out when it is first needed. */
typedef struct rs_channels {
    rs_machine *machine;
    rs_nccl_communicator *communicator;
    const rs_group *group;
    const rs_layout *layout; /* the communicator's */
    const rs_algorithm *algorithm;
    rs_collective_kind kind;
    int root;
    double weights[RS_LINK_KINDS]; /* what its hops take of each kind of link, if a send takes 1 */

    bool closed; /* it is a ring whose last hop feeds the first, and every hop has slices of its own to start with */
    int junctions;
    GArray *hops[RS_MOST_CHANNELS];              /* of rs_hop, by channel */
    rs_channel_load loads[RS_MOST_CHANNELS + 1]; /* by the number of channels */
} rs_channels;

/** The channels of @p algorithm for @p member's collective. They are kept with its group, which owns them. */
rs_channels *rs_channels_for(rs_machine *machine, const rs_op *member, const rs_algorithm *algorithm);

/** The rs_hop array of channel number @p channel. */
const GArray *rs_channel_hops(rs_channels *channels, int channel);

/** The load of the first @p count channels. */
const rs_channel_load *rs_channels_load(rs_channels *channels, int count);

/** The links of one hop, with the algorithm's weights. The result lasts until the machine's next transport is found. */
const rs_transport *rs_hop_transport(const rs_channels *channels, int channel, const rs_hop *hop);

/** For an algorithm's `lay_channel`: append @p hop, whose latency, between_nodes and is_slowed this fills in. */
void rs_channel_add_hop(rs_channels *channels, int channel, rs_hop hop);
