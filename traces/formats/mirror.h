/* One rank's file standing for all ranks of a data-parallel job. */
#pragma once

#include "traces/formats/formats.h"

typedef struct rs_mirror {
    int original;       /* the rank whose file it is */
    int recorded_ranks; /* of the job that it came from */
} rs_mirror;

/** Give the catalogue the ranks that the user asks for, or else the recorded ones, and say what is being guessed. */
void rs_mirror_begin(rs_conversion *job, rs_mirror mirror);

/** The group that is to @p rank what @p members, which must be evenly spaced, are to the original. The outermost groups
 *  of a job grow with it. @return its number in the catalogue, or -1 with an error. */
int rs_mirror_group(rs_catalogue *catalogue, rs_mirror mirror, const char *name, const GArray *members, int rank,
                    GError **error);
