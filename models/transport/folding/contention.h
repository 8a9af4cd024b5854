/* A fold leaves out the cables between switches. This bounds what that can hide. */
#pragma once

#include "models/transport/folding/state.h"

/** How long the cables that the NICs can overload are busy, taking the busiest of them in each exchange. It is 0 if the
 *  network does not block the fold's messages. */
rs_time rs_contended_time(const struct rs_fold *fold);
