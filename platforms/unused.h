/* Finds the values that a user has given which the rest of the platform makes ineffective. */
#pragma once

#include "platforms/document.h"

/** A sentence for each such value, as "--set: PATH: has no effect, as ...", and for whatever a platform in another
 *  format lost when it was read. The array owns them. */
GPtrArray *rs_unused_values(const rs_document *document);
