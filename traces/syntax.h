/* The words of the text form. */
#pragma once

#include "text/units.h"
#include "traces/trace.h"

#include <stdio.h>

#define RS_TEXT_MAGIC "ranksim-trace"

typedef enum rs_value_type {
    RS_VALUE_COUNT,
    RS_VALUE_RANK,
    RS_VALUE_SOURCE, /* a rank, or "any" */
    RS_VALUE_TAG,    /* a number, or "any" */
    RS_VALUE_CONTEXT,
    RS_VALUE_SIZE,
    RS_VALUE_DURATION,
    RS_VALUE_REAL,
    RS_VALUE_FLAG,
    RS_VALUE_CHOICE,
    RS_VALUE_MEMORY,
    RS_VALUE_LABEL,
} rs_value_type;

/* A key that is left out is 0. */
typedef struct rs_key {
    const char *name;
    unsigned kinds; /* a bit for each kind of step that has it */
    int field;
    rs_value_type type;
    bool is_required;
    bool is_bare; /* its value stands first, without the name */
    int64_t most;
    const char *const *choices;
} rs_key;

/** Ending with one that has no name. A wait's target, and a collective's group and blocks, are not among them. */
extern const rs_key rs_keys[];

/** Ending with NULL. A collective goes by its own name. */
extern const char *const rs_step_names[RS_STEP_KINDS + 1];
extern const char *const rs_block_size_names[RS_BLOCK_SIZES + 1];

void rs_append_value(GString *text, const rs_key *key, int64_t value, const rs_catalogue *catalogue);
gboolean rs_parse_value(const char *text, const rs_key *key, int64_t *value, rs_catalogue *catalogue, GError **error);

/** Both are exact. */
void rs_append_duration(GString *text, rs_time duration);
gboolean rs_parse_duration(const char *text, rs_time *duration, GError **error);

rs_label rs_memory_name(rs_memory memory);
gboolean rs_parse_memory(const char *text, int64_t *memory, GError **error);

/* printer.c */
gboolean rs_trace_print(const rs_trace *trace, FILE *to, GError **error);
