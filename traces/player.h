/* The front end that plays a trace. It holds a chunk of each lane, and the operations that are under way. */
#pragma once

#include "sim/engine.h"
#include "traces/selection.h"
#include "traces/trace.h"

/* How steps are fitted to the platform that they are played on. */
typedef struct rs_adaptation {
    /** When a rank's core ends @p work that it begins at @p start, and began at @p recorded; NULL if that is simply the
     *  sum of the first two. */
    rs_time (*work)(const void *self, int rank, rs_time start, rs_time work, rs_time recorded);
    const void *self;

    rs_api apis[RS_APIS];                           /* that carries the messages and collectives of each */
    unsigned kinds[RS_APIS], uneven_kinds[RS_APIS]; /* a bit for each collective that it has; the rest go to MPI */
    int gpus;                                       /* in a node; with none, all data is in host memory */
    const int *gpu_shifts;                          /* how many GPUs further on each rank now is; or NULL */
} rs_adaptation;

typedef struct rs_player rs_player;

/** Add the trace's lanes to a new @p engine. @p selection may be NULL. All must outlive the player. */
rs_player *rs_player_new(const rs_trace *trace, const rs_adaptation *adaptation, const rs_selection *selection,
                         rs_engine *engine);
void rs_player_free(rs_player *player);

rs_front_end rs_player_front_end(rs_player *player);

/** After a run that succeeded, fail it if something was left unmatched. Then fill in @p tally and the @p recorded time.
 *  With a selection, @p path becomes that of the lane that spent longest in it.
 *  @return false if no lane came to the selection. */
bool rs_player_conclude(rs_player *player, rs_tally *tally, rs_path *path, rs_time *recorded);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_player, rs_player_free)
