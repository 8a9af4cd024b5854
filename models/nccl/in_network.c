/* The algorithms in which switches sum: the NVSwitches of a node (NVLS), those of InfiniBand (SHARP), or both. */
#include "models/nccl/channels.h"

static void lay_nvls(rs_channels *channels, int channel) {
    rs_lay_levels(channels, channel, RS_SUMMING_SWITCH, RS_SUMMING_SWITCH);
}

static void lay_nvls_tree(rs_channels *channels, int channel) {
    rs_lay_levels(channels, channel, RS_SUMMING_SWITCH, RS_BINARY_TREE);
}

/* NCCL calls it CollNetChain. */
static void lay_sharp(rs_channels *channels, int channel) {
    rs_lay_levels(channels, channel, RS_CHAIN, RS_SUMMING_SWITCH);
}

const rs_algorithm rs_nccl_nvls = {.name = "nvls",
                                   .kinds = RS_FOR(RS_ALLREDUCE) | RS_FOR(RS_ALLGATHER) | RS_FOR(RS_REDUCE_SCATTER),
                                   .lay_channel = lay_nvls};
const rs_algorithm rs_nccl_nvls_tree = {
    .name = "nvls-tree", .kinds = RS_FOR(RS_ALLREDUCE), .lay_channel = lay_nvls_tree};
const rs_algorithm rs_nccl_sharp = {.name = "sharp", .kinds = RS_FOR(RS_ALLREDUCE), .lay_channel = lay_sharp};
