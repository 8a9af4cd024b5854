/* Options that take several numbers, as in 1,3,8:64 or 8:1GiB:4. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef gboolean rs_number_parser(const char *text, uint64_t *value, GError **error);

rs_number_parser rs_parse_size, rs_parse_nodes;

/** Append each number of @p option's value @p text to @p values, which are uint64_t. */
gboolean rs_parse_series(const char *option, const char *text, rs_number_parser *parse, GArray *values, GError **error);
