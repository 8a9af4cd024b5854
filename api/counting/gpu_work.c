/* What a GPU would do for the same source: it has registers to spare, so moves and the stack's traffic are left out. */
#include "api/counting/gpu_work.h"

#include <string.h>

static int access_bytes(const rs_instruction *instruction) {
    static const struct {
        const char *prefixes;
        int bytes;
    } sizes[] = {{"movzb movsb pinsrb pextrb", 1},
                 {"movzw movsw pinsrw pextrw", 2},
                 {"movsl movd cvtss cvttss", 4},
                 {"movq movlp movhp cvtsd cvttsd cvtps2pd", 8}};
    const char *name = instruction->mnemonic + (instruction->mnemonic[0] == 'v');
    if (rs_begins_with_any(name, "movdq")) return 16;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (rs_begins_with_any(name, sizes[i].prefixes)) return sizes[i].bytes;
    if (g_str_has_suffix(name, "ss") || g_str_has_suffix(name, "sd")) return g_str_has_suffix(name, "ss") ? 4 : 8;
    const char *suffixes = "bwlq", *suffix = strchr(suffixes, name[strlen(name) - 1]);
    return suffix && name[0] != 'p' ? 1 << (suffix - suffixes) : 16;
}

/* Whether the operand has the address of a variable or of the stack, rather than of an array in device memory. */
static gboolean is_local(const char *operand, guint local_registers) {
    if (strstr(operand, "%rip") || strstr(operand, "%rsp") || strchr(operand, ':')) return TRUE;
    for (const char *mark = operand; (mark = strchr(mark, '%')); mark++) {
        int number = rs_register_number(mark + 1);
        if (number >= 0 && number < RS_GENERAL_REGISTERS && local_registers >> number & 1) return TRUE;
    }
    return FALSE;
}

/* Follows the registers straight down the function, which is right for all but the oddest code. */
static guint follow_addresses(const rs_instruction *instruction, guint local_registers) {
    int last = instruction->operand_count - 1;
    const char *target = last == 1 && rs_operand_is_written(instruction, last) ? instruction->operands[last] : "";
    int number = target[0] == '%' ? rs_register_number(target + 1) : -1;
    if (number < 0 || number >= RS_GENERAL_REGISTERS) return local_registers;
    const char *source = instruction->operands[0];
    gboolean carries = rs_begins_with_any(instruction->mnemonic, "leaq movq addq") &&
                       (rs_operand_is_memory(instruction, 0) ? strstr(source, "@GOTPCREL") != NULL
                                                             : is_local(source, local_registers));
    if (carries) return local_registers | 1U << number;
    return rs_operand_is_read(instruction, last) ? local_registers : local_registers & ~(1U << number);
}

rs_gpu_work rs_count_gpu_work(const rs_instruction *instructions, int count, guint *local_registers) {
    rs_gpu_work work = {0};
    for (const rs_instruction *instruction = instructions; instruction < instructions + count; instruction++) {
        gboolean is_global = FALSE;
        for (int i = 0; i < instruction->operand_count; i++) {
            if (!rs_operand_is_memory(instruction, i) || is_local(instruction->operands[i], *local_registers)) continue;
            work.loaded += rs_operand_is_read(instruction, i) ? access_bytes(instruction) : 0;
            work.stored += rs_operand_is_written(instruction, i) ? access_bytes(instruction) : 0;
            is_global = TRUE;
        }
        gboolean is_bookkeeping = rs_begins_with_any(instruction->mnemonic + (instruction->mnemonic[0] == 'v'),
                                                     "mov push popq nop ret leave cltq");
        work.instructions += (is_global || !is_bookkeeping) + (int)rs_callee_cycles(instruction);
        *local_registers = follow_addresses(instruction, *local_registers);
    }
    return work;
}
