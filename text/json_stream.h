/* Walking a JSON file that is too long to hold, one member or element at a time. */
#pragma once

#include "text/json.h"
#include "text/source.h"

/** Step over @p opening, which must be next. */
gboolean rs_json_open(rs_source *source, char opening, GError **error);

/** Step over any comma, or else over @p closing. @return whether a member or an element is next. */
gboolean rs_json_has_more(rs_source *source, char closing, GError **error);

/** The name of the next member, whose value is then next. */
char *rs_json_next_key(rs_source *source, GError **error);

/** The next value, whole. The source's line is then that of its end. */
cJSON *rs_json_next_value(rs_source *source, GError **error);
