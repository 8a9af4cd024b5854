/* With hundreds of ranks, serving a request is mostly waiting for memory, since every other rank has had a turn since
 * this one's last. But ranks that act at the same instant take their turns in the order of their numbers, so the next
 * ones' state can be fetched in good time. */
#pragma once

#include "host/ranks/state.h"

/** The engine is about to take an operation from @p rank. */
void rs_host_prefetch_after(rs_host *host, int rank);
