/* Finds the files of this copy of ranksim, relative to the program, so that an installation can be moved. */
#pragma once

#include <glib.h>

/** The folder at @p relative to the prefix, which must hold a file called @p must_hold. */
char *rs_installed_folder(const char *relative, const char *must_hold, GError **error);

/** The path of one of the parts that are built only where SimGrid is installed. */
char *rs_simgrid_part(const char *name, GError **error);
