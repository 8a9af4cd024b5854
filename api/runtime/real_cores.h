/* Keeps ranks that pass messages through mailboxes on different real cores. A message then costs a few cache misses,
 * and not a context switch. Linux seldom parts two such ranks by itself, since the host keeps another core in use. */
#pragma once

#include <stdbool.h>

/** Call this once, when the channel has been claimed. */
void rs_real_cores_open(void);

/** The rank is about to wait for the rank @p peer, which was last seen on @p peer_cpu. If the two have shared a core
 *  for a while, the higher one moves to another. @return whether they are apart, so that it pays to spin. */
bool rs_keep_apart(int peer, int peer_cpu);
