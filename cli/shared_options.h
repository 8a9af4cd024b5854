/* The options that every simulating command has. */
#pragma once

#include "cli/options.h"
#include "scenario/setup.h"

#define RS_ROUGH_HELP "Take a large MPI all-to-all for one flow. Much quicker, but it can be off by a third."

typedef struct rs_shared_options {
    const char *platform, *nodes, *ranks_per_node, *library, *seed, *engine, *json, *timeline, *report;
    GPtrArray *settings, *algorithms;
    gboolean plain, rough, what_if, efficiency;
    rs_document *document;
    rs_option table[16];
} rs_shared_options;

/** @p shared must start as zeros. @return the table for rs_syntax. */
const rs_option *rs_shared_options_table(rs_shared_options *shared);

/** Load the platform and check the values, all but --nodes. @p setup borrows from @p shared. */
gboolean rs_shared_options_apply(rs_shared_options *shared, rs_setup *setup, GError **error);

void rs_shared_options_clear(rs_shared_options *shared);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rs_shared_options, rs_shared_options_clear)
