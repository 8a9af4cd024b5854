/* What counting needs to know of one kind of processor: how to read its assembly, and how to write some. */
#pragma once

#include "api/counting/instruction.h"

/* The place where code is being added. */
typedef struct rs_insertion {
    GString *text;
    const char *assembly; /* all of it, as it was */
    bool has_registers;   /* the function leaves alone those that counting would like to keep */
    bool flags_matter;
    bool is_long; /* the file is, so that a short branch may not reach any more */
} rs_insertion;

typedef struct rs_processor {
    const char *comment;
    const char *landings;  /* instructions that must stay first in their block */
    const char *registers; /* the names of those that counting would like to keep */
    rs_instruction (*decode)(const char *line);
    /** Add to the thread's word at @p offset. With @p reloads, the kept registers do not hold that word already. */
    void (*add)(const rs_insertion *at, int offset, long amount, bool reloads);
    /** Add a call's third argument to the counter. */
    void (*add_length)(const rs_insertion *at);
    /** Write @p jump. If it ends a spin, it goes by way of the thread's hook, where there is one. */
    void (*jump)(const rs_insertion *at, const rs_instruction *jump, bool ends_spin);
    const char *epilogue;
} rs_processor;

extern const rs_processor rs_x86_64, rs_aarch64;

rs_instruction rs_decode_x86_64(const char *line);
rs_instruction rs_decode_aarch64(const char *line);

/** Begin a detour: what follows runs only if @p jump is taken. */
void rs_begin_detour(GString *text, const rs_instruction *jump, const char *always);
void rs_end_detour(GString *text, const rs_instruction *jump, const char *always);
