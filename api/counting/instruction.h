/* An x86-64 instruction as a compiler writes it, in AT&T syntax, and what a run of them costs. */
#pragma once

#include <glib.h>

enum { RS_MOST_OPERANDS = 4, RS_GENERAL_REGISTERS = 16 };

typedef struct rs_instruction {
    char mnemonic[24];
    char *operands[RS_MOST_OPERANDS]; /* the destination is last; they point into `text` */
    int operand_count;
    gboolean repeats, locks;
    char *text;
} rs_instruction;

/** @p line holds no label and no directive. */
rs_instruction rs_parse_instruction(const char *line);

gboolean rs_is_jump(const rs_instruction *instruction);
gboolean rs_is_call(const rs_instruction *instruction);
gboolean rs_is_return(const rs_instruction *instruction);
/** Whether the flags matter to it, and whether it sets all that could matter later. */
gboolean rs_reads_flags(const rs_instruction *instruction);
gboolean rs_replaces_flags(const rs_instruction *instruction);

/** Whether @p text begins with one of the words in @p prefixes, which spaces separate. */
gboolean rs_begins_with_any(const char *text, const char *prefixes);

/* cost.c: in cycles of a typical server core, with all data in its own caches and all branches foreseen. */

/** When only the core's width and its units hold them up. */
double rs_throughput_cycles(const rs_instruction *instructions, int count);
/** For each turn of a loop, when only the values that one turn hands to the next do. */
double rs_recurrence_cycles(const rs_instruction *instructions, int count);
/** For straight code, as much of its longest chain of results as the code after it cannot overlap. */
double rs_chain_cycles(const rs_instruction *instructions, int count);
/** Whether it goes to a library function whose time grows with its third argument, a number of bytes. */
gboolean rs_calls_memory_function(const rs_instruction *instruction);
/** What the library function that it calls, if any, takes. Libraries count nothing themselves. */
double rs_callee_cycles(const rs_instruction *instruction);

gboolean rs_operand_is_memory(const rs_instruction *instruction, int index);
gboolean rs_operand_is_read(const rs_instruction *instruction, int index);
gboolean rs_operand_is_written(const rs_instruction *instruction, int index);
/** @p name follows a %. The general registers come first, and then the vector ones; -1 for any other. */
int rs_register_number(const char *name);

/* spins.c */

/** Whether a loop of these, the last of which jumps back, can end only if someone else changes memory. */
gboolean rs_is_spin(const rs_instruction *instructions, int count);
