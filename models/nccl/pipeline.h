/* Pipelines: a collective on NCCL's channels, where all hops move equal slices at one rate.
 *
 * A hop sends one slice at a time, and keeps at most a window of them in flight. That is simple enough to have a closed
 * form, so the whole collective is one flow over all its links, which finds the rate, plus the time that the formula
 * adds for latency. slices.c does the same thing message by message. */
#pragma once

#include "models/nccl/channels.h"

typedef struct rs_pipeline {
    rs_channels *channels;
    int channel_count;
    const char *protocol;
    double slice;   /* bytes on the wire, flags included */
    int64_t slices; /* over each hop */
    int window;
    int lead; /* in a closed ring, how many slices a hop sends before it needs one from the hop before */
    rs_time launch, hop_overhead[2]; /* inside a node, and between nodes */
    double cap;                      /* on a channel's rate: what its thread block can move */
} rs_pipeline;

static inline rs_time rs_pipeline_hop_latency(const rs_pipeline *pipeline, const rs_hop *hop) {
    return hop->latency + pipeline->hop_overhead[hop->between_nodes];
}

/** Whether @p library runs @p kind as a pipeline. */
bool rs_pipeline_takes(const rs_library *library, rs_collective_kind kind);

/** The collective starts when its last member has joined, and ends for all at once. */
void rs_pipeline_join(rs_machine *machine, rs_op *member);

/* tuning.c: the algorithm, protocol and number of channels that would be fastest on an idle machine. If the program
 * allows none, the run has failed, and the result has no channels. */
rs_pipeline rs_pipeline_choose(rs_machine *machine, const rs_op *member);

/* timing.c */
double rs_pipeline_idle_rate(const rs_pipeline *pipeline);
/** From the first slice's start to the last one's arrival, if a hop takes @p slice_time picoseconds to send one. */
rs_time rs_pipeline_duration(const rs_pipeline *pipeline, double slice_time);

/* slices.c: start now, and call @p done when the last slice has arrived. */
void rs_pipeline_expand(const rs_pipeline *pipeline, const rs_lane *lane, rs_event_fn *done, void *argument);
