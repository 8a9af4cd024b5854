/* Joins a timeline to the machine whose run it shows. */
#pragma once

#include "scenario/placement.h"
#include "scenario/setup.h"

typedef struct rs_watch rs_watch;

/** If the setup asks for a timeline, make the machine that gets @p options write it. Otherwise, and with an error,
 * NULL. */
rs_watch *rs_watch_new(const rs_setup *setup, const rs_placement *placement, rs_machine_options *options,
                       GError **error);

/** Put the file in its place, with the result's caveats in it. NULL passes. */
gboolean rs_watch_commit(rs_watch *watch, const GArray *caveats, GError **error);
void rs_watch_free(rs_watch *watch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_watch, rs_watch_free)
