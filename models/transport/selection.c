/* Picks the transport for two buffers, by how far apart they are; transport.h declares this. */
#include "models/transport/folding/images.h"
#include "models/transport/inter_node.h"
#include "models/transport/intra_node.h"
#include "models/transport/legs.h"

const rs_transport *rs_transport_find(rs_machine *machine, rs_endpoints ends, uint64_t bytes, int connection) {
    /* A sender may take the receiver's buffer to be on a GPU, as its own is, though that node has none. */
    if (machine->places[ends.to].gpu < 0) ends.to_memory = RS_HOST_MEMORY;
    if (machine->costs[ends.api].find_transport && !ends.is_direct)
        return machine->costs[ends.api].find_transport(machine, &ends, bytes, connection);
    rs_transport *transport = machine->transport;
    rs_reach reach = rs_reach_of(machine, ends);
    /* A library on the host sends an eager message through the NIC. Only a rendezvous maps the other GPU's memory. */
    if (reach == RS_REACH_DOMAIN && !machine->costs[ends.api].on_gpus && !rs_needs_rendezvous(machine, ends, bytes))
        reach = RS_REACH_NETWORK;
    *transport = (rs_transport){.shares = transport->shares,
                                .capacity = transport->capacity,
                                .cap = INFINITY,
                                .causes = {.of_core = RS_CAUSE_COPY, .of_cap = RS_CAUSE_OF_LINK(RS_LINK_FABRIC)},
                                .between_nodes = reach == RS_REACH_NETWORK};
    switch (reach) {
    case RS_REACH_NODE: rs_find_inside_node(machine, ends, bytes); break;
    case RS_REACH_DOMAIN: rs_find_inside_domain(machine, ends); break;
    case RS_REACH_NETWORK: rs_find_between_nodes(machine, ends, bytes, connection); break;
    }
    rs_end_stage(transport);
    if (machine->fold && reach == RS_REACH_NETWORK) rs_fold_transport(machine->fold, ends, bytes);
    machine->stages |= transport->staged_ends > 0;
    return transport;
}
