/* Finds by how many nodes the network can be shifted onto itself, as a fat tree can by a leaf. Only the routes that the
 * fold's messages take are compared. */
#pragma once

#include "models/transport/folding/state.h"

/** If a shift by @p period nodes turns each route into one that is just the same, @return for the caller to free, by
 *  link, the cable that stands for it and its weight there. Otherwise NULL. The machine must not be using the fold. */
rs_share *rs_find_cable_images(const struct rs_fold *fold, int period);
