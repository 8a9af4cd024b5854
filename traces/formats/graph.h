/* One rank's steps as a graph of dependencies, and the lanes that keep exactly that order and no more. */
#pragma once

#include "traces/writer.h"

typedef struct rs_graph {
    GArray *steps; /* of rs_trace_step: operations, compute and idle time */
    GArray *edges;
} rs_graph;

rs_graph rs_graph_new(void);
void rs_graph_clear(rs_graph *graph);

/** The step numbered @p later cannot begin until @p earlier has ended or, with @p only_begun, has begun. */
void rs_graph_require(rs_graph *graph, guint later, guint earlier, bool only_begun);

/** Write the graph as the lanes of @p rank.
 *  A group's collectives run one at a time, as near the steps' order as can be.
 *  @return -1, or else the number of a step that is part of a cycle. */
int rs_graph_write(const rs_graph *graph, rs_trace_writer *writer, int rank);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rs_graph, rs_graph_clear)
