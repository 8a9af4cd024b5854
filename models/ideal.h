/* The ideal network of the POP efficiencies: data moves in no time, but ranks still wait for each other. */
#pragma once

#include "models/machine.h"

/** @p real, with all that communicates replaced. */
rs_model rs_ideal_model(rs_model real);
