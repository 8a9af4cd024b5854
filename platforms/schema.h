/* The platform schema. The published platform.schema.json is the only list of keys, limits and defaults: this module
 * interprets the few JSON Schema keywords that it uses, to give better messages than a general validator would. */
#pragma once

#include "text/json.h"

/** The rule for a dotted @p path, or NULL if there is no such key. */
const cJSON *rs_schema_rule(const char *path);

/** Whether the value at @p path is written as a JSON string. */
gboolean rs_schema_wants_text(const char *path);

/** Check one file's keys and values. The message starts with the path of the first bad one. */
gboolean rs_schema_check(const cJSON *platform, GError **error);
