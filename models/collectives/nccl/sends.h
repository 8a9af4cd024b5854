/* NCCL's sends and receives, and so its all-to-all, gather and scatter.
 *
 * A send has only the few channels that the communicator gives each peer, and a large communicator gives fewer
 * (graph/paths.cc of 2.29). So one send between nodes may get a third of a NIC, while an all-to-all fills it. The proxy
 * thread takes a group's sends in turn, so the time of a short all-to-all grows with the peers in other nodes. A short
 * send inside a node uses LL, and any other Simple (enqueue.cc). */
#pragma once

#include "models/transport/transport.h"

/** The `find_transport` of NCCL's costs. A send whose communicator is not known has one of two ranks, as PyTorch makes
 *  for each pair. The ranks of a larger one are taken to be spread evenly over the job. */
const rs_transport *rs_nccl_find_send(rs_machine *machine, const rs_endpoints *ends, uint64_t bytes, int connection);

/** The same for a caller that starts no flow for each send, and so must say how many of the rank's are @p ahead. */
const rs_transport *rs_nccl_find_send_behind(rs_machine *machine, const rs_endpoints *ends, uint64_t bytes,
                                             int connection, int ahead);
