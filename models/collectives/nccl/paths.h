/* The path of one of NCCL's connections (graph/paths.cc, and ncclTopoGetNetDev in graph/search.cc). Between nodes, data
 * leaves by the sender's own NICs, or first crosses NVLink to the GPU that is on the receiver's rail, which NCCL calls
 * PXN. A GPU that has several NICs stripes every connection over them. */
#pragma once

#include "models/transport/transport.h"

/* When data crosses NVLink to reach a NIC. */
typedef enum rs_relaying {
    RS_RELAY_IF_NEEDED, /* to a NIC that is far from the sender, or where the rails must not be crossed */
    RS_RELAY_TO_RAIL,   /* also to any near NIC on the receiver's rail, as sends do */
    RS_RELAY_ALWAYS     /* even without PXN, to stand for a ring that the search would end at the right GPU */
} rs_relaying;

/* How data leaves its node. */
typedef struct rs_nccl_exit {
    rs_relaying relaying;
    uint64_t nics; /* a bit for each that it must take, in place of the sender's own or the receiver's rail; or 0 */
} rs_nccl_exit;

/** As rs_transport_find(), and the caller may change the result. */
rs_transport *rs_nccl_find_path(rs_machine *machine, rs_endpoints ends, uint64_t bytes, int connection,
                                rs_nccl_exit exit);
