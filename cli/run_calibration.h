/* `ranksim run --calibrate`: a rehearsal finds what the program uses, which is then timed on the attached hardware. */
#pragma once

#include "cli/shared_options.h"
#include "scenario/live.h"
#include "validation/hardware.h"

/** Replace the document of @p shared and @p setup by a calibrated one, and say on stderr what was measured.
 *  @p probing gives the launchers and the source. @return the account of it, or NULL. */
cJSON *rs_calibrate_for_run(rs_shared_options *shared, rs_setup *setup, rs_placement_wish wish, rs_launch *launch,
                            rs_probing probing, GError **error);
