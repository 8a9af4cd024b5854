/* How much each kind of link was used in a machine's last run. */
#pragma once

#include "models/machine.h"

enum { RS_MOST_BUSY_LINKS = 8 };

typedef struct rs_link_use {
    uint32_t link;
    double time; /* picoseconds that what it carried takes at its full rate */
} rs_link_use;

typedef struct rs_link_census {
    struct {
        rs_link_use busiest;
        int used;
        double time, bandwidth; /* the sums over those */
    } kinds[RS_LINK_KINDS];
    int listed;
    rs_link_use busiest[RS_MOST_BUSY_LINKS];
} rs_link_census;

rs_link_use rs_use_of_link(const rs_machine *machine, uint32_t link);
rs_link_census rs_take_link_census(const rs_machine *machine);

/** How many times slower than it should be: as the platform says, or else beside the other cables that were used. */
double rs_link_slowdown(const rs_machine *machine, const rs_link_census *census, uint32_t link);
