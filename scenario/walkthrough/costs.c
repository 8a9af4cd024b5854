/* Each algorithm as a textbook has it: its idea, and its cost in the model of Hockney (1994). The simulator uses none
 * of this; the tests hold it to the schedules. */
#include "models/nccl/channels.h"
#include "scenario/walkthrough/board.h"

#include <string.h>

enum {
    SENDRECV = RS_FOR(RS_SENDRECV),
    BARRIER = RS_FOR(RS_BARRIER),
    BCAST = RS_FOR(RS_BCAST),
    FANS = RS_FOR(RS_SCATTER) | RS_FOR(RS_GATHER),
    ALLGATHER = RS_FOR(RS_ALLGATHER),
    ALLTOALL = RS_FOR(RS_ALLTOALL),
    REDUCE = RS_FOR(RS_REDUCE),
    ALLREDUCE = RS_FOR(RS_ALLREDUCE),
    REDUCE_SCATTER = RS_FOR(RS_REDUCE_SCATTER),
    SCANS = RS_FOR(RS_SCAN) | RS_FOR(RS_EXSCAN),
};

static const char at_most[] = "at most", pipelined[] = "pipelined";

static const rs_textbook_entry entries[] = {
    {"linear", BARRIER, "2", NULL, NULL, NULL},
    {"linear", BCAST | FANS | ALLTOALL, "1", "(p-1)", NULL, NULL},
    {"linear", REDUCE, "1", "(p-1)", "(p-1)", NULL},
    {"linear", ALLREDUCE, "2", "2(p-1)", "(p-1)", NULL},
    {"linear", SCANS, "(p-1)", "(p-1)", "(p-1)", NULL},
    {"chain", BCAST, "(p-1)", "(p-1)", NULL, NULL},
    {"chain", REDUCE, "(p-1)", "(p-1)", "(p-1)", NULL},
    {"binomial", BARRIER, "2 log2(p)", NULL, NULL, NULL},
    {"binomial", BCAST, "log2(p)", "log2(p)", NULL, NULL},
    {"binomial", FANS, "log2(p)", "(p-1)", NULL, NULL},
    {"binomial", REDUCE, "log2(p)", "log2(p)", "log2(p)", NULL},
    {"binomial", ALLREDUCE, "2 log2(p)", "2 log2(p)", "log2(p)", NULL},
    {"knomial", BCAST, "log4(p)", "3 log4(p)(log4(p)+1)/2", NULL, NULL},
    {"knomial", REDUCE, "log4(p)", "3 log4(p)", "3 log4(p)", NULL},
    {"tree", BCAST, "(log2(p)+s-1)", "2(log2(p)+s-1)/s", NULL, at_most},
    {"tree", REDUCE, "(log2(p)+s-1)", "2(log2(p)+s-1)/s", "2(log2(p)+s-1)/s", at_most},
    {"tree", ALLREDUCE, "(2 log2(p)+s-1)", "2(log2(p)+s-1)/s", "(log2(p)+s-1)/s", at_most},
    {"ring", SENDRECV, "1", "1", NULL, NULL},
    {"ring", BCAST, "(p-1)", "1", NULL, pipelined},
    {"ring", REDUCE, "(p-1)", "1", "1", pipelined},
    {"ring", ALLGATHER, "(p-1)", "(p-1)", NULL, NULL},
    {"ring", REDUCE_SCATTER, "(p-1)", "(p-1)", "(p-1)", NULL},
    {"ring", ALLREDUCE, "2(p-1)", "2(p-1)/p", "(p-1)/p", NULL},
    {"recursive-doubling", BARRIER, "log2(p)", NULL, NULL, NULL},
    {"recursive-doubling", ALLGATHER, "log2(p)", "(p-1)", NULL, NULL},
    {"recursive-doubling", ALLREDUCE | SCANS, "log2(p)", "log2(p)", "log2(p)", NULL},
    {"recursive-halving", REDUCE_SCATTER, "log2(p)", "(p-1)", "(p-1)", NULL},
    {"rabenseifner", REDUCE | ALLREDUCE, "2 log2(p)", "2(p-1)/p", "(p-1)/p", NULL},
    {"bruck", BARRIER, "log2(p)", NULL, NULL, NULL},
    {"bruck", ALLGATHER, "log2(p)", "(p-1)", NULL, NULL},
    {"bruck", ALLTOALL, "log2(p)", "(p/2) log2(p)", NULL, NULL},
    {"pairwise", ALLTOALL, "(p-1)", "(p-1)", NULL, NULL},
    {"pairwise", REDUCE_SCATTER, "(p-1)", "(p-1)", "(p-1)", NULL},
    {"scattered", ALLTOALL, "ceil((p-1)/32)", "(p-1)", NULL, NULL},
    {"neighbor-exchange", ALLGATHER, "p/2", "(p-1)", NULL, NULL},
    {"scatter-ring", BCAST, "(log2(p)+p-1)", "2(p-1)/p", NULL, NULL},
    {"scatter-doubling", BCAST, "2 log2(p)", "2(p-1)/p", NULL, NULL},
    {"node-aware", BARRIER, "(log2(m)+2)", NULL, NULL, NULL},
    {"node-aware", BCAST, "(log2(m)+1)", "(log2(m)+1)", NULL, NULL},
    {"node-aware", ALLGATHER, "(log2(m)+2)", "(2p-1)", NULL, NULL},
    {"node-aware", REDUCE, "(log2(m)+1)", "(log2(m)+q-1)", "(log2(m)+q-1)", NULL},
    {"node-aware", ALLREDUCE, "(2 log2(m)+2)", "(2(m-1)/m+q)", "((m-1)/m+q-1)", NULL},
    {"multi-leader", ALLREDUCE, "2 log2(p)", "2(p-1)/p", "(p-1)/p", NULL},
    {"pat", ALLGATHER, "log2(p)", "(p-1)", NULL, NULL},
    {"pat", REDUCE_SCATTER, "log2(p)", "(p-1)", "(p-1)", NULL},
    {"nvls", ALLGATHER, "2", "p", NULL, pipelined},
    {"nvls", REDUCE_SCATTER, "2", "p", NULL, pipelined},
    {"nvls", ALLREDUCE, "4", "(p+1)/p", NULL, pipelined},
    {"nvls-tree", ALLREDUCE, "2(log2(m)+2)", "2", "1", pipelined},
    {"sharp", ALLREDUCE, "2q", "2", "1", pipelined},
};

static const rs_textbook_entry nccl_tree = {"tree", ALLREDUCE, "2(log2(m)+q-1)", "2", "1", pipelined};

const rs_textbook_entry *rs_textbook_cost(const rs_algorithm *algorithm, rs_collective_kind kind) {
    if (algorithm == &rs_nccl_tree) return &nccl_tree;
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        if (entries[i].kinds & RS_FOR(kind) && strcmp(entries[i].algorithm, algorithm->name) == 0) return &entries[i];
    g_error("%s by %s has no cost in %s", rs_collective_names[kind], algorithm->name, __FILE__);
}

static const char *const ideas[][2] = {
    {"linear", "The obvious way: each message goes straight to where it is needed, so one rank sets the pace."},
    {"chain", "Each rank passes the whole vector to the next."},
    {"binomial", "The ranks that take part double, or halve, in each step."},
    {"knomial", "A tree in which they grow fourfold in each step: fewer steps, with more messages in each."},
    {"tree", "Segments follow each other through a binary tree. An allreduce uses two trees, with half the data each."},
    {"ring", "Each rank only ever sends to the next: many steps, but no byte is sent that need not be."},
    {"recursive-doubling",
     "Partners are twice as far apart in each step: the fewest steps, but each sends all it has."},
    {"recursive-halving", "In each step a rank gives away half of the blocks that it is still summing."},
    {"rabenseifner", "Halve the vector in each step while summing, then put the sums together again."},
    {"bruck", "Distances double in each step and wrap round, so any number of ranks takes the fewest steps."},
    {"pairwise", "In step i, each rank sends one block straight to the rank i places on."},
    {"scattered", "Each rank sends its blocks straight to their ranks, 32 at a time."},
    {"neighbor-exchange", "Each rank swaps the two newest blocks with its left and its right neighbour in turn."},
    {"scatter-ring", "The root scatters pieces of the vector, which then go round a ring."},
    {"scatter-doubling", "The root scatters pieces of the vector, which are then swapped at doubling distances."},
    {"node-aware", "One leader speaks for each node, so the network carries a node's data once."},
    {"multi-leader", "Each rank of a node leads for one part of the vector, so all its cores and NICs share the work."},
    {"pat", "Blocks travel together in trees, so that few steps are needed."},
    {"nvls", "The NVSwitches read, sum and copy, so each GPU sends its data only once."},
    {"nvls-tree", "The NVSwitches sum inside each node, and two binary trees do between the nodes."},
    {"sharp", "A chain sums inside each node, and the network's switches do between the nodes."},
};

const char *rs_textbook_idea(const rs_algorithm *algorithm) {
    if (algorithm == &rs_nccl_tree)
        return "A chain sums inside each node, and two binary trees, with half the data each, do between the nodes.";
    for (size_t i = 0; i < G_N_ELEMENTS(ideas); i++)
        if (strcmp(ideas[i][0], algorithm->name) == 0) return ideas[i][1];
    g_error("%s has no description in %s", algorithm->name, __FILE__);
}
