/* Making a platform from descriptions of a real machine: one of a node, one of a fabric, or one of each. */
#pragma once

#include "text/json.h"

/* In place of a file's name. */
#define RS_THIS_MACHINE "this-machine"

/** @p names ends with NULL, and "-" is stdin. @p base is a preset or a file for all that they do not say, or NULL to
 * have one chosen. Each thing that had to be assumed is added to @p assumptions, which frees them. */
cJSON *rs_import_platform(char **names, const char *base, GPtrArray *assumptions, GError **error);

/** The @p text of a platform file: JSON, or SimGrid's XML, which is imported. What the import could not keep is
 *  added to @p losses. */
cJSON *rs_parse_platform(const char *text, char *origin, GPtrArray *losses, GError **error);
