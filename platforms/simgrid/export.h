/* A platform as SimGrid's XML. */
#pragma once

#include "platforms/platform.h"

/** A host for each node, called as the node is, with the routes of its first NIC. @p path may be "-". */
gboolean rs_export_simgrid(const rs_platform *platform, const char *path, GError **error);
