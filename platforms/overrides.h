/* When a layer of a platform gives a general value, such as a technology, the specific values that it inherits would
 * hide that choice. This module removes or adapts them before the layer is merged. */
#pragma once

#include "text/json.h"

/** Prepare @p inherited, which is all the lower layers merged, for the layer @p upper. Values that are removed lose
 *  their entries in @p sources. */
void rs_make_way_for(const cJSON *upper, cJSON *inherited, cJSON *sources);

/** Whether a value at @p path can displace inherited ones. */
gboolean rs_is_general_key(const char *path);

/** The preset whose GPU is called @p model, as "H100"; NULL if there is none. */
const char *rs_preset_with_gpu(const char *model);
