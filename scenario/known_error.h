/* Finds the measurements, in a platform's "accuracy", that vouch for a result. A measured point vouches only for its
 * own case: the library, buffers, collective, nodes and ranks on each, the algorithm and protocol, whether that
 * algorithm was forced, and the platform's values. A size is covered if it was measured, or lies between two
 * close measured sizes that both used its algorithm. */
#pragma once

#include "models/libraries/library.h"
#include "platforms/document/accuracy.h"
#include "scenario/result.h"

/* A predicted row, and the conditions that it was predicted under. */
typedef struct rs_case {
    const rs_document *document;
    const rs_library *library;
    bool device_buffers;
    const rs_accuracy *accuracy; /* the document's for that library and those buffers, or NULL if it has none */
    const rs_prediction *row;
    bool is_forced, is_rough, has_other_engine;
    const char *map_by; /* or NULL */
} rs_case;

/** The points that cover the case, or else the reason why none does. It needs rs_known_error_clear(). */
rs_known_error rs_known_error_of_case(const rs_case *asked);

/** No figure covers a whole program, so this gives only the reason. @p library is the one that it mainly uses. */
rs_known_error rs_known_error_of_program(const rs_document *document, const rs_library *library);

/** Whether --rough can change such a collective's time. */
static inline bool rs_can_be_rough(const rs_library *library, rs_collective_kind kind) {
    return (kind == RS_ALLTOALL || kind == RS_REDUCE_SCATTER) && !library->on_gpus;
}
