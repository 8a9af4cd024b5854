/* Finds the measurements, in a platform's "accuracy", that vouch for a result. A measured point vouches only for its
 * own case: the library, buffers, collective, nodes and ranks on each, the algorithm and protocol, whether that
 * algorithm was forced, and the platform's values. A size is covered if it was measured, or lies between two
 * close measured sizes that both used its algorithm. */
#pragma once

#include "scenario/setup.h"

typedef struct rs_case {
    const rs_library *library;
    bool device_buffers;
    const rs_prediction *row;
    bool is_forced, is_rough, has_other_engine;
    const char *map_by; /* or NULL */
    const char *values; /* from rs_values_digest() */
} rs_case;

rs_known_error rs_known_error_of_case(const rs_document *document, const rs_case *asked);

/** No figure covers a whole program, so this gives only the reason. @p library is the one that it mainly uses. */
rs_known_error rs_known_error_of_program(const rs_document *document, const rs_library *library);

/** A short digest of all the platform's values that can change a time, whichever file or option gave them. */
rs_label rs_values_digest(const rs_document *document);

/** Whether --rough can change such a collective's time. */
static inline bool rs_can_be_rough(const rs_library *library, rs_collective_kind kind) {
    return kind == RS_ALLTOALL && !library->on_gpus;
}
