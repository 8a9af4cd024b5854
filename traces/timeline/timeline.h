/* A simulated timeline, written for a viewer as the run goes: as OTF2 if the name ends in .otf2, else as Perfetto. */
#pragma once

#include "sim/engine.h"
#include "text/caveat.h"
#include "text/units.h"

/* A message within a collective, which the engine does not see. */
typedef struct rs_arrow {
    const rs_lane *from;
    int to_rank, to_lane;
    rs_time sent, arrived;
    uint64_t bytes;
} rs_arrow;

typedef struct rs_link_name {
    int node; /* or -1 for the fabric */
    rs_label name;
} rs_link_name;

/* A writer begins with this. The two that draw may be NULL. */
typedef struct rs_timeline {
    rs_subscriber subscriber;
    void (*draw_arrow)(struct rs_timeline *self, rs_arrow arrow);
    void (*draw_load)(struct rs_timeline *self, rs_link_name link, rs_time time, double bytes_per_second);
    gboolean (*commit)(struct rs_timeline *self, const GArray *caveats, GError **error);
    /** Without a commit, this leaves what was there before. */
    void (*free)(struct rs_timeline *self);
} rs_timeline;

/** @p nodes has that of each rank, and must outlive the timeline. */
rs_timeline *rs_timeline_open(const char *path, int ranks, const int *nodes, GError **error);

rs_timeline *rs_perfetto_timeline(const char *path, int ranks, const int *nodes, GError **error);
rs_timeline *rs_otf2_timeline(const char *path, int ranks, const int *nodes, GError **error);

/** What to call the time that a lane spends in @p op. */
const char *rs_timeline_name(const rs_op *op);
