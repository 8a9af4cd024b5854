/* The CUDA runtime, whose messages are copies between the memories of one node. */
#include "models/libraries/library.h"

static rs_costs costs(const rs_document *document) {
    return (rs_costs){.overhead = rs_document_duration(document, "cuda.copy_latency"),
                      .launch = rs_document_duration(document, "cuda.launch_latency"),
                      .link_loss = {rs_document_number(document, "node.nvlink.efficiency") /
                                        rs_document_number(document, "node.nvlink.copy_efficiency") -
                                    1},
                      .rails = 1,
                      .staging_chunk = rs_document_size(document, "mpi.staging_chunk")};
}

const rs_library rs_cuda = {.name = "cuda",
                            .title = "CUDA",
                            .api = RS_API_CUDA,
                            .on_gpus = true,
                            .algorithms = (const rs_algorithm *const[]){NULL},
                            .costs = costs};
