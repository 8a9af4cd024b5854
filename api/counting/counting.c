/* Each block adds its cost to the thread's counter. A function that leaves r11 alone keeps a copy of the counter there,
 * so that a block only stores, and a tight loop does not wait for memory. */
#include "api/counting/counting.h"

#include "api/channel/record.h"
#include "api/counting/blocks.h"
#include "api/counting/gpu_work.h"

#include <math.h>
#include <string.h>

static gboolean flags_may_matter(const rs_instruction *code, int count) {
    for (int i = 0; i < count && !rs_reads_flags(&code[i]); i++)
        if (rs_replaces_flags(&code[i])) return FALSE;
    return TRUE;
}

static gboolean has_r11(const rs_listing *listing, const rs_block *block) {
    return !g_array_index(listing->uses_r11, gboolean, block->function);
}

/* With @p reloads, r11 does not hold this counter already. */
static void add_to(GString *text, const rs_listing *listing, const rs_block *block, int offset, long amount,
                   gboolean reloads) {
    if (has_r11(listing, block)) {
        if (reloads) g_string_append_printf(text, "\tmovq %%fs:%d, %%r11\n", offset);
        g_string_append_printf(text, "\tleaq %ld(%%r11), %%r11\n\tmovq %%r11, %%fs:%d\n", amount, offset);
    } else if (!flags_may_matter(rs_block_code(listing, block), block->count)) {
        g_string_append_printf(text, "\taddq $%ld, %%fs:%d\n", amount, offset);
    } else {
        /* The 128 bytes below the stack pointer are the function's own. */
        g_string_append_printf(
            text,
            "\tleaq -128(%%rsp), %%rsp\n\tpushq %%rax\n\tmovq %%fs:%d, %%rax\n\tleaq %ld(%%rax), %%rax\n"
            "\tmovq %%rax, %%fs:%d\n\tpopq %%rax\n\tleaq 128(%%rsp), %%rsp\n",
            offset, amount, offset);
    }
}

/* @p local_registers is NULL unless the code is from CUDA source. */
static void add_counts(GString *text, const rs_listing *listing, const rs_block *block, guint *local_registers) {
    if (local_registers) {
        if (block == (const rs_block *)listing->blocks->data || block[-1].function != block->function)
            *local_registers = 0;
        rs_gpu_work work = rs_count_gpu_work(rs_block_code(listing, block), block->count, local_registers);
        if (work.instructions) add_to(text, listing, block, RS_INSTRUCTIONS_OFFSET, work.instructions, TRUE);
        if (work.loaded) add_to(text, listing, block, RS_LOADED_OFFSET, work.loaded, TRUE);
        if (work.stored) add_to(text, listing, block, RS_STORED_OFFSET, work.stored, TRUE);
    }
    add_to(text, listing, block, RS_COUNTER_OFFSET, lround(block->cycles * RS_COUNTS_PER_CYCLE),
           block->entered_blindly || local_registers);
}

/* In the place of the jump back: that now goes by way of the thread's hook, if it has one. */
static void add_spin_jump(GString *text, const rs_listing *listing, const rs_block *block) {
    const rs_instruction *jump = rs_block_code(listing, block) + block->count - 1;
    g_string_append_printf(
        text,
        "\t%s 7771f\n\tjmp 7773f\n7771:\n\tleaq -128(%%rsp), %%rsp\n\tpushfq\n\tcmpq $0, %%fs:%d\n\tje 7772f\n"
        "\tcall *%%fs:%d\n7772:\n\tpopfq\n\tleaq 128(%%rsp), %%rsp\n",
        jump->mnemonic, RS_SPIN_HOOK_OFFSET, RS_SPIN_HOOK_OFFSET);
    if (has_r11(listing, block)) g_string_append_printf(text, "\tmovq %%fs:%d, %%r11\n", RS_COUNTER_OFFSET);
    g_string_append_printf(text, "\tjmp %s\n7773:\n", jump->operands[0]);
}

/* Those are charged a count for each byte, which is 16 B a cycle. */
static gboolean ends_with_memory_function(const rs_listing *listing, const rs_block *block) {
    const rs_instruction *last = block->count > 0 ? rs_block_code(listing, block) + block->count - 1 : NULL;
    return last && !block->is_opaque && rs_calls_memory_function(last) && !rs_reads_flags(last);
}

char *rs_add_counting(const char *assembly) {
    gboolean is_compiled = strstr(assembly, "\n\t.ident\t\"") != NULL;
    /* Split stacks use the counter's word themselves. */
    if (!is_compiled || strstr(assembly, "\t.intel_syntax") || strstr(assembly, ".note.GNU-split-stack")) return NULL;
    g_auto(rs_listing) listing = rs_listing_read(assembly);
    const rs_block *block = (const rs_block *)listing.blocks->data, *end = block + listing.blocks->len;
    GString *text = g_string_sized_new(2 * strlen(assembly));
    guint local_registers = 0, *for_gpu = strstr(assembly, ".Lranksim_kernels") ? &local_registers : NULL;
    for (int line = 0; listing.lines[line]; line++) {
        if (block < end && line == block->first_line) add_counts(text, &listing, block, for_gpu);
        const rs_block *ending = block < end && line == block->last_line ? block++ : NULL;
        if (ending && ends_with_memory_function(&listing, ending))
            g_string_append_printf(text, "\taddq %%rdx, %%fs:%d\n", RS_COUNTER_OFFSET);
        if (ending && ending->ends_spin)
            add_spin_jump(text, &listing, ending);
        else
            g_string_append_c(g_string_append(text, listing.lines[line]), '\n');
    }
    return g_string_free(text, FALSE);
}
