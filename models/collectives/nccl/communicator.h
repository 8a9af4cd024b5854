/* What NCCL works out when it makes a communicator: its nodes, the GPUs by which channels enter them, and the result of
 * the search. With MNNVL, all the hosts of an NVLink domain are one node. */
#pragma once

#include "models/collectives/layout.h"
#include "models/collectives/nccl/search.h"
#include "sim/group.h"

typedef struct rs_nccl_communicator {
    rs_machine *machine;
    const rs_group *group;
    rs_api api; /* NCCL's, or NVSHMEM's where that borrows NVLS */
    rs_layout *layout;
    rs_nccl_graphs graphs;
    int *entries;        /* from each node's start in layout->members: the local rank that is nearest to each NIC */
    int *entry_counts;   /* by node */
    bool lacks_nics;     /* Some entries were dropped, because their cables are dead. */
    GPtrArray *channels; /* for channels.c; NULL until it has any */
    struct rs_local_rings *local_rings;
} rs_nccl_communicator;

/** The communicator of @p member's group. It is made on first use, and the group owns it. */
rs_nccl_communicator *rs_nccl_communicator_of(rs_machine *machine, const rs_op *member);

static inline rs_memory rs_member_memory(const rs_nccl_communicator *self, int member) {
    return self->group->memories ? self->group->memories[member] : RS_DEVICE_MEMORY;
}

/** The number, in its host, of the GPU that @p member uses. */
static inline int rs_member_gpu(const rs_nccl_communicator *self, int member) {
    return rs_machine_gpu(self->machine, self->group->ranks[member], rs_member_memory(self, member));
}

/** The NICs of that GPU. */
const rs_gpu_nics *rs_member_nics(const rs_nccl_communicator *self, int member);

/** The kind of the hosts that make up @p node. */
static inline const rs_node_kind *rs_communicator_kind(const rs_nccl_communicator *self, int node) {
    return rs_machine_kind(self->machine, self->group->ranks[self->layout->members[self->layout->starts[node]]]);
}
