/* What a result must be read with: what was left out, guessed, not followed or never measured. A scenario adds a caveat
 * to its result once, and every output carries it from there: summaries, JSON, pages, timelines, sweeps and
 * comparisons, and for some kinds traces and their replays. */
#pragma once

#include "text/json.h"

#include <stdbool.h>

/* Outputs list caveats in this order. */
typedef enum rs_caveat_kind {
    RS_CAVEAT_SKIPPED,
    RS_CAVEAT_GUESSED,
    RS_CAVEAT_COMPUTE_AS_RECORDED,
    RS_CAVEAT_COMPUTE_LEFT_OUT,
    RS_CAVEAT_COMPUTE_DECLARED,
    RS_CAVEAT_COMPUTE_VARIES,
    RS_CAVEAT_START_UP,
    RS_CAVEAT_TIMING_ONLY,
    RS_CAVEAT_APPROXIMATE,
    RS_CAVEAT_NOT_MODELLED,
    RS_CAVEAT_NOT_MEASURED,
    RS_CAVEAT_NOT_FOLLOWED,
    RS_CAVEAT_NOT_USED,
    RS_CAVEAT_OVERSUBSCRIBED,
    RS_CAVEAT_UNRECEIVED,
    RS_CAVEAT_WARNING, /* any other that a point of a sweep printed */
    RS_CAVEAT_INTERRUPTED,
    RS_CAVEAT_KINDS
} rs_caveat_kind;

typedef struct rs_caveat_rule {
    const char *name;    /* in JSON and in traces */
    const char *label;   /* a few words, for a table's cell or a chart's foot */
    const char *heading; /* of its line in a summary */
    bool is_urgent;      /* it goes to stderr instead, even with --quiet */
    bool is_traced;      /* it holds for a replay of the run too */
    bool limits_verdict; /* the verdict and the what-ifs carry its label */
} rs_caveat_rule;

extern const rs_caveat_rule rs_caveat_rules[RS_CAVEAT_KINDS];

typedef struct rs_caveat {
    rs_caveat_kind kind;
    char *text; /* a sentence that stands alone, as valid UTF-8 without control characters */
} rs_caveat;

/** An empty array of rs_caveat. */
GArray *rs_caveats_new(void);

/** The same caveat is listed only once. */
void rs_add_caveat(GArray *caveats, rs_caveat_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/** Add all of @p more to @p caveats. */
void rs_add_caveats(GArray *caveats, const GArray *more);

bool rs_has_caveat(const GArray *caveats, rs_caveat_kind kind);

/** The kind that has @p name, or RS_CAVEAT_KINDS. */
rs_caveat_kind rs_caveat_kind_named(const char *name);

/** @return the new last item of @p list, with "kind", "label" and "text". */
cJSON *rs_append_caveat_json(cJSON *list, const rs_caveat *caveat);

/** Give @p object the member "caveats", which is such a list. */
void rs_add_caveats_json(cJSON *object, const GArray *caveats);

/** Those of @p object, which need not have any. */
GArray *rs_caveats_of_json(const cJSON *object);
