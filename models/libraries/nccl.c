/* NCCL. Its rings and trees are pipelines, which its tuner chooses among (collectives/nccl/). Its other collectives are
 * grouped sends and receives. */

#include "models/collectives/algorithms/linear.h"
#include "models/collectives/algorithms/ring.h"
#include "models/collectives/nccl/algorithms.h"
#include "models/collectives/nccl/alltoall.h"
#include "models/collectives/nccl/selection.h"
#include "models/collectives/nccl/sends.h"
#include "models/libraries/definition.h"

enum { FANS = RS_FOR(RS_SCATTER) | RS_FOR(RS_GATHER) | RS_FOR(RS_ALLTOALL) };

static const rs_algorithm grouped_sendrecv = {
    .name = "ring",
    .kinds = RS_FOR(RS_SENDRECV),
    .plan = rs_plan_shift,
    .idea = "Each rank sends to the next, and receives from the one before.",
    .costs = &(const rs_textbook_cost){.kinds = RS_FOR(RS_SENDRECV), .alpha = "1", .beta = "1"},
};

static const rs_algorithm grouped_fan = {
    .name = "linear",
    .kinds = FANS,
    .uneven_kinds = FANS,
    .plan = rs_plan_linear,
    .idea = "Each block goes straight to where it is needed, in one group of sends and receives.",
    .costs = &(const rs_textbook_cost){.kinds = FANS, .alpha = "1", .beta = "(p-1)"},
};

static const rs_algorithm *const algorithms[] = {
    &rs_nccl_ring, &rs_nccl_tree,     &rs_nccl_nvls, &rs_nccl_nvls_tree, &rs_nccl_sharp,
    &rs_nccl_pat,  &grouped_sendrecv, &grouped_fan,  &rs_nccl_alltoall,  NULL,
};

/* In each table, the first row that applies and whose algorithm can do the call is chosen; see rules.h. */
/* clang-format off */
static const rs_rule sendrecv_rules[] = {
  /* condition  ranks below   bytes below  measured     algorithm */
    {RS_ALWAYS, RS_ANY_RANKS, RS_ANY_SIZE, RS_AS_GIVEN, &grouped_sendrecv},
    {0},
};

static const rs_rule scatter_rules[] = {
  /* condition  ranks below   bytes below  measured     algorithm */
    {RS_ALWAYS, RS_ANY_RANKS, RS_ANY_SIZE, RS_AS_GIVEN, &grouped_fan},
    {0},
};

static const rs_rule gather_rules[] = {
  /* condition  ranks below   bytes below  measured     algorithm */
    {RS_ALWAYS, RS_ANY_RANKS, RS_ANY_SIZE, RS_AS_GIVEN, &grouped_fan},
    {0},
};

static const rs_rule alltoall_rules[] = {
  /* condition  ranks below   bytes below  measured     algorithm */
    {RS_ALWAYS, RS_ANY_RANKS, RS_ANY_SIZE, RS_AS_GIVEN, &rs_nccl_alltoall},
    {0},
};
/* clang-format on */

static const rs_rule *const rules[RS_COLLECTIVE_KINDS] = {
    [RS_SENDRECV] = sendrecv_rules,
    [RS_SCATTER] = scatter_rules,
    [RS_GATHER] = gather_rules,
    [RS_ALLTOALL] = alltoall_rules,
};

/* One kernel starts all of a group's messages. What the connection's buffer holds can be sent before the receiver is
 * there. The other costs of a send come with its transport. */
static rs_costs costs(const rs_document *document) {
    uint64_t buffer = rs_document_size(document, "nccl.buffer");
    rs_path_limits limits = rs_nccl_path_limits(document);
    return (rs_costs){
        .launch = rs_document_duration(document, "nccl.p2p.launch"),
        .eager_limit = {[RS_INTRA_NODE] = buffer, [RS_INTER_NODE] = buffer},
        .link_loss = {[RS_INTRA_NODE] = 1 / rs_document_number(document, "nccl.p2p.nvlink_efficiency") - 1,
                      [RS_INTER_NODE] = 1 / rs_document_number(document, "nccl.efficiency") - 1},
        .rails = 1,
        .keeps_nvlink_in_node = !rs_document_flag(document, "nccl.mnnvl") || limits.avoids_nvlink,
        .has_credits = true,
        .limits = limits,
        .find_transport = rs_nccl_find_send,
    };
}

const rs_library rs_nccl = {.name = "nccl",
                            .title = "NCCL",
                            .api = RS_API_NCCL,
                            .on_gpus = true,
                            .algorithms = algorithms,
                            .rules = rules,
                            .costs = costs,
                            .tune = rs_nccl_tune};
