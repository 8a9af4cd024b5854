/* Moves the data of a long all-to-all for all its members at once, a few of their outputs at a time. Giving each member
 * its output as it leaves would take a copy of all the inputs, which fits no cache. */
#pragma once

#include "host/front_end/call.h"

/** Fill the outputs of the @p size members' @p calls, which must all have entered.
 *  @return false if this all-to-all does not lend itself to that, or if a buffer is bad. The inputs are then as they
 *  were, and the run has not been failed. */
bool rs_transpose(rs_host_call *const *calls, int size);
