/* A model of an out-of-order core. Its latencies and rates are round, assumed figures for a recent server processor;
 * docs/time.md gives the error. */
#include "api/counting/instruction.h"

#include <stdlib.h>
#include <string.h>

typedef enum unit { NO_UNIT, INTEGER, MULTIPLIER, FLOATING, VECTOR, DIVIDER, LOAD, STORE, BRANCH, UNITS } unit;

/* Instructions a cycle. */
static const double width = 4, rates[UNITS] = {1, 4, 1, 2, 3, 1, 2, 1, 1};

/* Bytes a cycle. This is the second cache's rate, since the arrays of a vectorised loop seldom fit the first. */
static const double cache_rate = 32;

enum { WINDOW = 64 }; /* instructions that can wait for their operands at once */
enum { LOAD_LATENCY = 5, FORWARDING_LATENCY = 4, LOCK_CYCLES = 18, LIBRARY_CALL_CYCLES = 10 };

/* The first that fits counts. A leading v is left out. */
static const struct timing {
    const char *prefixes;
    unit unit;
    double occupancy, latency;
    gboolean overwrites; /* its destination, without reading it */
} timings[] = {
    {"nop endbr zeroupper prefetch", NO_UNIT, 0, 0, TRUE},
    {"j call ret", BRANCH, 1, 0, TRUE},
    {"mov push pop broadcast pbroadcast", NO_UNIT, 0, 0, TRUE},
    {"lea set", INTEGER, 1, 1, TRUE},
    {"divs divp fdiv", DIVIDER, 4, 13, FALSE},
    {"sqrt fsqrt", DIVIDER, 6, 18, TRUE},
    {"div idiv", DIVIDER, 8, 14, FALSE},
    {"fmadd fmsub fnm", FLOATING, 1, 4, FALSE},
    {"adds addp subs subp mins minp maxs maxp muls mulp pmul pmadd hadd", FLOATING, 1, 3.5, FALSE},
    {"cvt round rcp rsqrt comis ucomis", FLOATING, 1, 4, TRUE},
    {"gather pgather scatter pscatter", LOAD, 10, 20, FALSE},
    {"imul mul", MULTIPLIER, 1, 3, FALSE},
    {"f", FLOATING, 2, 4, FALSE},
    {"popcnt", INTEGER, 1, 2, TRUE},
    {"p andp andnp orp xorp shuf unpck blend insert extract cmps cmpp", VECTOR, 1, 1, FALSE},
    {"", INTEGER, 1, 1, FALSE},
};

static const struct {
    const char *names;
    double cycles;
} library_functions[] = {
    {"sqrt fabs floor ceil round lround rint trunc fmin fmax", 8},
    {"exp log rand random drand48", 20},
    {"sin cos sincos cbrt hypot fmod malloc free", 35},
    {"pow tan asin acos atan atan2 sinh cosh tanh erf erfc log10 log2 exp2 expm1 log1p", 50},
};

static const struct timing *timing_of(const rs_instruction *instruction) {
    const char *name = instruction->mnemonic + (instruction->mnemonic[0] == 'v');
    const struct timing *timing = timings;
    while (*timing->prefixes && (!rs_begins_with_any(name, timing->prefixes) ||
                                 (g_str_has_prefix(name, "popcnt") && timing->unit == NO_UNIT)))
        timing++;
    return timing;
}

/* With or without the f of a function for floats. */
static gboolean calls_one_of(const rs_instruction *instruction, const char *names) {
    if (instruction->operand_count != 1 || !(rs_is_call(instruction) || rs_is_jump(instruction))) return FALSE;
    const char *target = instruction->operands[0] + (instruction->operands[0][0] == '*');
    size_t length = strcspn(target, "@");
    for (size_t each = 0; *names; names += each + (names[each] == ' ')) {
        each = strcspn(names, " ");
        if (strncmp(target, names, each) == 0 && (length == each || (length == each + 1 && target[each] == 'f')))
            return TRUE;
    }
    return FALSE;
}

gboolean rs_calls_memory_function(const rs_instruction *instruction) {
    return calls_one_of(instruction, "memcpy memmove memset __memcpy_chk __memmove_chk __memset_chk");
}

double rs_callee_cycles(const rs_instruction *instruction) {
    for (size_t i = 0; i < G_N_ELEMENTS(library_functions); i++)
        if (calls_one_of(instruction, library_functions[i].names)) return library_functions[i].cycles;
    return rs_calls_memory_function(instruction) ? LIBRARY_CALL_CYCLES : 0;
}

gboolean rs_operand_is_memory(const rs_instruction *instruction, int index) {
    const char *operand = instruction->operands[index];
    if (timing_of(instruction)->unit == BRANCH || rs_begins_with_any(instruction->mnemonic, "lea nop")) return FALSE;
    return operand[0] != '$' && operand[0] != '{' && (operand[0] != '%' || strchr(operand, ':'));
}

static gboolean only_compares(const rs_instruction *instruction) {
    const char *name = instruction->mnemonic + (instruction->mnemonic[0] == 'v');
    return rs_begins_with_any(name, "test comis ucomis ptest push prefetch") ||
           (g_str_has_prefix(name, "cmp") && strlen(name) <= 4);
}

gboolean rs_operand_is_written(const rs_instruction *instruction, int index) {
    return index == instruction->operand_count - 1 && !only_compares(instruction);
}

gboolean rs_operand_is_read(const rs_instruction *instruction, int index) {
    if (!rs_operand_is_written(instruction, index)) return TRUE;
    if (instruction->mnemonic[0] == 'v') return instruction->mnemonic[1] == 'f';
    return !timing_of(instruction)->overwrites && instruction->operand_count < 3;
}

static int access_bytes(const rs_instruction *instruction) {
    const char *name = instruction->mnemonic;
    if (strstr(name, "broadcast") || g_str_has_suffix(name, "sd") || g_str_has_suffix(name, "ss")) return 8;
    int bytes = 8;
    for (int i = 0; i < instruction->operand_count; i++) {
        const char *operand = instruction->operands[i];
        if (operand[0] == '%' && operand[1] && g_str_has_prefix(operand + 2, "mm") && operand[1] >= 'x')
            bytes = MAX(bytes, 16 << (operand[1] - 'x'));
    }
    return bytes;
}

double rs_throughput_cycles(const rs_instruction *instructions, int count) {
    double busy[UNITS] = {0}, slots = 0, bytes = 0, serial = 0;
    for (const rs_instruction *instruction = instructions; instruction < instructions + count; instruction++) {
        const struct timing *timing = timing_of(instruction);
        gboolean fused = instruction > instructions && rs_is_jump(instruction) && only_compares(instruction - 1);
        slots += !fused;
        busy[timing->unit] += timing->occupancy;
        for (int i = 0; i < instruction->operand_count; i++) {
            if (!rs_operand_is_memory(instruction, i)) continue;
            busy[LOAD] += rs_operand_is_read(instruction, i);
            busy[STORE] += rs_operand_is_written(instruction, i);
            bytes += access_bytes(instruction);
        }
        busy[LOAD] += rs_begins_with_any(instruction->mnemonic, "popq ret leave");
        busy[STORE] += rs_begins_with_any(instruction->mnemonic, "push call");
        serial += rs_callee_cycles(instruction) + (instruction->locks || instruction->repeats ? LOCK_CYCLES : 0);
    }
    double cycles = MAX(slots / width, bytes / cache_rate);
    for (int each = INTEGER; each < UNITS; each++) cycles = MAX(cycles, busy[each] / rates[each]);
    return cycles + serial;
}

enum { FLAGS = RS_GENERAL_REGISTERS + 32, REGISTERS };

/* When each value is ready. A place in memory is known by its text, and by the values of the registers in that. */
typedef struct dataflow {
    double ready[REGISTERS], latest;
    int versions[REGISTERS];
    GHashTable *stored;
} dataflow;

int rs_register_number(const char *name) {
    static const char *const legacy[] = {"ax al ah", "cx cl ch", "dx dl dh", "bx bl bh", "sp", "bp", "si", "di"};
    if (name[0] && g_str_has_prefix(name + 1, "mm")) return RS_GENERAL_REGISTERS + (int)strtol(name + 3, NULL, 10) % 32;
    if (name[0] == 'r' && g_ascii_isdigit(name[1])) return (int)strtol(name + 1, NULL, 10) % RS_GENERAL_REGISTERS;
    for (int i = 0; i < (int)G_N_ELEMENTS(legacy); i++)
        if (rs_begins_with_any(name + (name[0] == 'r' || name[0] == 'e'), legacy[i])) return i;
    return -1;
}

/* When all the registers in @p operand are ready. Their versions are added to @p key. */
static double registers_ready(const dataflow *flow, const char *operand, GString *key) {
    double ready = 0;
    g_string_assign(key, operand);
    for (const char *mark = operand; (mark = strchr(mark, '%')); mark++) {
        int number = rs_register_number(mark + 1);
        if (number < 0) continue;
        ready = MAX(ready, flow->ready[number]);
        g_string_append_printf(key, " %d", flow->versions[number]);
    }
    return ready;
}

static gboolean only_clears(const rs_instruction *instruction) {
    return instruction->operand_count >= 2 && strcmp(instruction->operands[0], instruction->operands[1]) == 0 &&
           rs_begins_with_any(instruction->mnemonic + (instruction->mnemonic[0] == 'v'), "xor pxor sub");
}

static void set_register(dataflow *flow, int number, double time) {
    if (number < 0) return;
    flow->ready[number] = time;
    flow->versions[number]++;
}

static void execute(dataflow *flow, const rs_instruction *instruction, GString *key) {
    const struct timing *timing = timing_of(instruction);
    /* With one operand, these work on rax and rdx. */
    gboolean is_wide = instruction->operand_count == 1 && (timing->unit == MULTIPLIER || timing->unit == DIVIDER) &&
                       instruction->mnemonic[0] != 'f';
    double start = is_wide ? flow->ready[0] : rs_reads_flags(instruction) ? flow->ready[FLAGS] : 0;
    for (int i = 0; i < instruction->operand_count && !only_clears(instruction); i++) {
        double ready = registers_ready(flow, instruction->operands[i], key);
        const double *stored =
            rs_operand_is_memory(instruction, i) ? g_hash_table_lookup(flow->stored, key->str) : NULL;
        if (rs_operand_is_memory(instruction, i))
            ready = MAX(ready + LOAD_LATENCY, stored ? *stored + FORWARDING_LATENCY : 0);
        if (rs_operand_is_read(instruction, i)) start = MAX(start, ready);
    }
    double end = start + timing->latency;
    int last = instruction->operand_count - 1;
    flow->latest = MAX(flow->latest, end);
    if (rs_is_call(instruction)) {
        /* What a callee depends on is unknown, so its results start afresh. */
        for (int number = 0; number < REGISTERS; number++)
            if (number <= 2 || number >= RS_GENERAL_REGISTERS) set_register(flow, number, 0);
    } else if (is_wide) {
        set_register(flow, 0, end);
        set_register(flow, 2, end);
    } else if (last >= 0 && rs_operand_is_written(instruction, last) && rs_operand_is_memory(instruction, last)) {
        registers_ready(flow, instruction->operands[last], key);
        g_hash_table_insert(flow->stored, g_strdup(key->str), g_memdup2(&end, sizeof end));
    } else if (last >= 0 && rs_operand_is_written(instruction, last) && instruction->operands[last][0] == '%') {
        set_register(flow, rs_register_number(instruction->operands[last] + 1), end);
    }
    if (rs_replaces_flags(instruction)) flow->ready[FLAGS] = end;
}

/* When the last result of so many turns is ready. */
static double finish_time(const rs_instruction *instructions, int count, int turns) {
    g_autoptr(GHashTable) stored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) key = g_string_new(NULL);
    dataflow flow = {.stored = stored};
    for (int i = 0; i < turns * count; i++) execute(&flow, &instructions[i % count], key);
    return flow.latest;
}

double rs_recurrence_cycles(const rs_instruction *instructions, int count) {
    enum { TURNS = 4 };
    return (finish_time(instructions, count, 2 * TURNS) - finish_time(instructions, count, TURNS)) / TURNS;
}

double rs_chain_cycles(const rs_instruction *instructions, int count) {
    return count > WINDOW ? finish_time(instructions, count, 1) * (count - WINDOW) / count : 0;
}
