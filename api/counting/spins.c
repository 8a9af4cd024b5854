/* Recognises a loop that spins on memory: nothing that one turn does can change what the next one decides. It may count
 * its turns, in a register or a variable. */
#include "api/counting/instruction.h"

#include <string.h>

enum { LONGEST_SPIN = 24 };

typedef struct loop {
    const rs_instruction *code;
    int count;
    guint64 varying; /* a bit for each register whose value depends on earlier turns */
    gboolean flags_vary, loads, decides;
} loop;

static guint64 registers_in(const char *operand) {
    guint64 found = 0;
    for (const char *mark = operand; (mark = strchr(mark, '%')); mark++)
        if (rs_register_number(mark + 1) >= 0) found |= (guint64)1 << rs_register_number(mark + 1);
    return found;
}

static const char *written_operand(const rs_instruction *instruction) {
    int last = instruction->operand_count - 1;
    return last >= 0 && !rs_is_jump(instruction) && rs_operand_is_written(instruction, last)
               ? instruction->operands[last]
               : NULL;
}

static gboolean is_stored(const loop *self, const char *operand) {
    for (int i = 0; i < self->count; i++)
        if (g_strcmp0(written_operand(&self->code[i]), operand) == 0) return TRUE;
    return FALSE;
}

/* A store through a pointer could be to anything. */
static gboolean is_plain(const rs_instruction *instruction) {
    const char *target = written_operand(instruction);
    if (target && target[0] != '%' && !strstr(target, "(%rip)") && !strstr(target, "(%rsp)") &&
        !strstr(target, "(%rbp)"))
        return FALSE;
    return !instruction->locks && !rs_begins_with_any(instruction->mnemonic, "cmpxchg") &&
           (instruction->operand_count > 0 || rs_begins_with_any(instruction->mnemonic, "nop pause cltq")) &&
           rs_begins_with_any(instruction->mnemonic + (instruction->mnemonic[0] == 'v'),
                              "mov lea cmp test and or xor not add sub inc dec sal sar shl shr set j nop pause cltq "
                              "ucomis comis pxor");
}

/* @return FALSE if the instruction shows that the loop gets somewhere by itself. */
static gboolean follow(loop *self, const rs_instruction *instruction) {
    if (rs_is_jump(instruction)) {
        self->decides |= rs_reads_flags(instruction);
        return rs_reads_flags(instruction) ? !self->flags_vary : instruction == &self->code[self->count - 1];
    }
    gboolean varies = rs_reads_flags(instruction) && self->flags_vary;
    for (int i = 0; i < instruction->operand_count; i++) {
        const char *operand = instruction->operands[i];
        gboolean uses_varying = (registers_in(operand) & self->varying) != 0;
        if (rs_operand_is_memory(instruction, i) && uses_varying) return FALSE;
        if (!rs_operand_is_read(instruction, i)) continue;
        varies |= rs_operand_is_memory(instruction, i) ? is_stored(self, operand) : uses_varying;
        self->loads |= rs_operand_is_memory(instruction, i);
    }
    const char *target = written_operand(instruction);
    guint64 written = target && target[0] == '%' ? registers_in(target) : 0;
    self->varying = varies ? self->varying | written : self->varying & ~written;
    if (!rs_begins_with_any(instruction->mnemonic, "mov vmov lea set not nop pause cltq pxor vpxor"))
        self->flags_vary = varies;
    return TRUE;
}

gboolean rs_is_spin(const rs_instruction *instructions, int count) {
    loop self = {instructions, count, .flags_vary = TRUE};
    if (count > LONGEST_SPIN) return FALSE;
    for (int i = 0; i < count; i++) {
        const char *target = written_operand(&instructions[i]);
        if (!is_plain(&instructions[i])) return FALSE;
        if (target && target[0] == '%') self.varying |= registers_in(target);
    }
    for (int i = 0; i < count; i++)
        if (!follow(&self, &instructions[i])) return FALSE;
    return self.loads && self.decides;
}
