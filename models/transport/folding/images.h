/* Maps the links of the whole machine onto those of a fold, and back. */
#pragma once

#include "models/transport/transport.h"

/** Put the machine's transport, which has just been found between two nodes, on the links that are simulated. */
void rs_fold_transport(const struct rs_fold *fold, rs_endpoints ends, uint64_t bytes);

/** After the run: give every link of the machine the bytes that it would have carried. */
void rs_unfold_loads(const struct rs_fold *fold);
