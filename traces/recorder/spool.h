/* What the recorder in each rank leaves for `ranksim record` to make a trace of. It never outlives that command, so it
 * is no stable format. A file is a header and then events, each followed by its list of 64-bit numbers. */
#pragma once

#include <stdint.h>

#define RS_RECORDER_LIBRARY "libranksim-recorder.so"
#define RS_RECORDER_AUDIT_LIBRARY "libranksim-recorder-audit.so"

/* The folder for the files, each of which is named by its rank. */
#define RS_SPOOL_VARIABLE "RANKSIM_SPOOL"

/* A rank makes this file if its own is there already. */
#define RS_SPOOL_CLASH "clash"

typedef struct rs_spool_header {
    int32_t ranks, is_openmpi;
    int64_t start; /* nanoseconds since 1970, as all times are */
    char host[256];
} rs_spool_header;

enum { RS_SPOOLED_ANY = -1, RS_SPOOLED_NOBODY = -2, RS_SPOOLED_CANCELLED = -3 };

enum {
    RS_HAS_REQUEST = 1,
    RS_IS_UNEVEN = 2,
    RS_IS_EXCLUSIVE = 4,
    RS_IS_UNCHECKED = 8,  /* MPI_MODE_NOCHECK */
    RS_IS_ANNOUNCED = 16, /* a send, noted before it is made, since other threads may act on its arrival */
};

/* The lists: of a definition, the world's ranks of its own side and then the other; of a completion, a request, source
 * and tag for each; of a collective, its blocks; of a neighbourhood, its sources and then a target and size for each;
 * of a sendrecv, its source and tag; and otherwise requests, or the world's ranks of a group. */
typedef struct rs_spooled {
    uint16_t call, flags;
    uint32_t listed;
    int64_t begin, end;
    int32_t comm; /* counted from 1 as they are defined; windows too */
    int32_t peer; /* or a root; or how many of the list are of the first sort */
    int32_t tag;
    int32_t own_group; /* left for the reader, to give a persistent collective */
    int64_t bytes;
    uint64_t request;
} rs_spooled;
