#include "traces/syntax.h"

#include "text/input.h"
#include "text/words.h"

#include <string.h>

const char *const rs_step_names[RS_STEP_KINDS + 1] = {"send",       "receive", "probe", "copy",    "access", "storage",
                                                      "collective", "kernel",  "meet",  "compute", "idle",   "wait",
                                                      "mark",       "claim",   "enter", "leave",   NULL};
const char *const rs_block_size_names[RS_BLOCK_SIZES + 1] = {"even", "uneven", "listed", "guessed", NULL};

static const char *const api_names[RS_APIS + 1] = {"mpi", "shmem", "cuda", "nccl", "nvshmem", "nvshmem-ibgda", NULL};
static const char *const lock_names[] = {"none", "shared", "exclusive", "if-free", "unlock", NULL};

#define ON(kind) (1U << RS_STEP_##kind)

enum {
    RECEIVING = ON(RECEIVE) | ON(PROBE) | ON(CLAIM),
    TRANSFERS = ON(SEND) | ON(COPY) | ON(ACCESS),
    OPERATIONS = ON(COMPUTE) - 1,
    REGIONS = ON(ENTER) | ON(LEAVE),
    ALL = (1 << RS_STEP_KINDS) - 1
};

static const char *const operator_names[] = {[RS_BUILT_IN_OPERATOR] = "built-in",
                                             [RS_COMMUTATIVE_OPERATOR] = "commutative",
                                             [RS_NONCOMMUTATIVE_OPERATOR] = "noncommutative",
                                             NULL};

const rs_key rs_keys[] = {
    {"duration", ON(COMPUTE) | ON(IDLE), RS_FIELD(duration), RS_VALUE_DURATION, true, .is_bare = true},
    {"region", REGIONS, RS_FIELD(label), RS_VALUE_LABEL, true, .is_bare = true},
    {"to", TRANSFERS, RS_FIELD(peer), RS_VALUE_RANK, .is_required = true},
    {"from", RECEIVING, RS_FIELD(peer), RS_VALUE_SOURCE, .is_required = true},
    {"bytes", TRANSFERS | ON(RECEIVE) | ON(STORAGE) | ON(COLLECTIVE), RS_FIELD(bytes), .type = RS_VALUE_SIZE},
    {"tag", ON(SEND), RS_FIELD(tag), RS_VALUE_COUNT, .most = G_MAXINT},
    {"tag", RECEIVING, RS_FIELD(tag), RS_VALUE_TAG, .most = G_MAXINT},
    {"context", ON(SEND) | ON(ACCESS) | RECEIVING, RS_FIELD(context), .type = RS_VALUE_CONTEXT},
    {"as", ON(CLAIM), RS_FIELD(turn), RS_VALUE_CONTEXT, .is_required = true},
    {"synchronous", ON(SEND), RS_FIELD(synchronous), .type = RS_VALUE_FLAG},
    {"returns", ON(ACCESS), RS_FIELD(returned_bytes), .type = RS_VALUE_SIZE},
    {"pieces", ON(ACCESS), RS_FIELD(pieces), RS_VALUE_COUNT, .most = G_MAXUINT32},
    {"block", ON(ACCESS), RS_FIELD(is_block), .type = RS_VALUE_FLAG},
    {"lock", ON(ACCESS), RS_FIELD(lock), RS_VALUE_CHOICE, .choices = lock_names},
    {"turn", ON(ACCESS), RS_FIELD(turn), RS_VALUE_COUNT, .most = INT64_MAX},
    {"root", ON(COLLECTIVE), RS_FIELD(root), RS_VALUE_COUNT, .most = G_MAXINT},
    {"counts-agree", ON(COLLECTIVE), RS_FIELD(counts_agree), .type = RS_VALUE_FLAG},
    {"operator", ON(COLLECTIVE), RS_FIELD(operator_kind), RS_VALUE_CHOICE, .choices = operator_names},
    {"launches", ON(KERNEL), RS_FIELD(launches), .type = RS_VALUE_FLAG},
    {"blocks", ON(KERNEL), RS_FIELD(blocks), RS_VALUE_COUNT, true, .most = INT64_MAX},
    {"threads", ON(KERNEL), RS_FIELD(block_threads), RS_VALUE_COUNT, true, .most = 1 << 20},
    {"instructions", ON(KERNEL), RS_FIELD(instructions), .type = RS_VALUE_REAL},
    {"traffic", ON(KERNEL), RS_FIELD(traffic), .type = RS_VALUE_REAL},
    {"share", ON(KERNEL), RS_FIELD(share), .type = RS_VALUE_REAL},
    {"least", ON(KERNEL), RS_FIELD(least), .type = RS_VALUE_DURATION},
    {"number", ON(MEET), RS_FIELD(number), RS_VALUE_COUNT, .most = INT64_MAX},
    {"members", ON(MEET), RS_FIELD(members), RS_VALUE_COUNT, true, .most = G_MAXINT},
    {"unit", ON(COMPUTE) | ON(IDLE), RS_FIELD(unit), RS_VALUE_COUNT, .most = RS_MOST_UNITS},
    {"polling", ON(COMPUTE), RS_FIELD(is_polling), .type = RS_VALUE_FLAG},
    {"api", OPERATIONS | ON(IDLE), RS_FIELD(api), RS_VALUE_CHOICE, .choices = api_names},
    {"memory", OPERATIONS, RS_FIELD(memory), .type = RS_VALUE_MEMORY},
    {"to-memory", TRANSFERS, RS_FIELD(peer_memory), .type = RS_VALUE_MEMORY},
    {"call", ALL & ~REGIONS, RS_FIELD(label), .type = RS_VALUE_LABEL},
    {"at", ALL, RS_FIELD(at), .type = RS_VALUE_DURATION},
    {0},
};

void rs_append_duration(GString *text, rs_time duration) {
    g_string_append_printf(text, "%" G_GINT64_FORMAT ".%06d", duration / RS_MICROSECOND,
                           (int)(duration % RS_MICROSECOND));
    while (text->str[text->len - 1] == '0') g_string_truncate(text, text->len - 1);
    g_string_append(g_string_truncate(text, text->len - (text->str[text->len - 1] == '.')), "us");
}

/* A double would lose the picoseconds of anything over two hours. */
static bool parse_microseconds(const char *text, rs_time *duration) {
    const char *at = text;
    rs_time total = 0, scale = RS_MICROSECOND;
    for (; g_ascii_isdigit(*at) && total < RS_TIME_LIMIT / 10; at++) total = total * 10 + (*at - '0') * scale;
    if (at > text && *at == '.')
        for (at++; g_ascii_isdigit(*at) && scale > 1; at++) total += (*at - '0') * (scale /= 10);
    if (at == text || strcmp(at, "us") != 0 || total > RS_TIME_LIMIT) return false;
    *duration = total;
    return true;
}

gboolean rs_parse_duration(const char *text, rs_time *duration, GError **error) {
    double value = 0;
    if (parse_microseconds(text, duration)) return TRUE;
    if (strcmp(text, "0") != 0 && !rs_parse_quantity(text, RS_DURATION, &value, error)) return FALSE;
    *duration = (rs_time)MIN(value, (double)RS_TIME_LIMIT);
    return TRUE;
}

rs_label rs_memory_name(rs_memory memory) {
    if (memory >= RS_GPU_MEMORY) return rs_label_printf("gpu%d", (int)(memory - RS_GPU_MEMORY));
    return rs_label_printf("%s", memory == RS_HOST_MEMORY ? "host" : "device");
}

gboolean rs_parse_memory(const char *text, int64_t *memory, GError **error) {
    int gpu = rs_numbered_name(text, "gpu");
    *memory = gpu >= 0 ? RS_GPU_MEMORY + (int64_t)gpu : rs_find_word(text, (const char *[]){"host", "device", NULL});
    return (*memory >= 0 && *memory < RS_MEMORIES) ||
           rs_refuse(error, "\"%s\" is not a memory; write host, device, or gpu0 to gpu%d", text, RS_MOST_GPUS - 1);
}

static void append_real(GString *text, int64_t bits) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    g_string_append(text, g_ascii_dtostr(digits, sizeof digits, real));
}

void rs_append_value(GString *text, const rs_key *key, int64_t value, const rs_catalogue *catalogue) {
    switch (key->type) {
    case RS_VALUE_CONTEXT: g_string_append_printf(text, "%" G_GUINT64_FORMAT, (uint64_t)value); break;
    case RS_VALUE_DURATION: rs_append_duration(text, value); break;
    case RS_VALUE_REAL: append_real(text, value); break;
    case RS_VALUE_CHOICE: g_string_append(text, key->choices[value]); break;
    case RS_VALUE_MEMORY: g_string_append(text, rs_memory_name((rs_memory)value).text); break;
    case RS_VALUE_LABEL: rs_append_word(text, catalogue->labels->pdata[value]); break;
    default: g_string_append_printf(text, value == RS_ANY ? "any" : "%" G_GINT64_FORMAT, value);
    }
}

static gboolean parse_real(const char *text, int64_t *bits, GError **error) {
    char *rest = NULL;
    double real = g_ascii_strtod(text, &rest);
    memcpy(bits, &real, sizeof real);
    return (rest > text && !*rest && real >= 0 && isfinite(real)) ||
           rs_refuse(error, "\"%s\" is not a number of zero or more", text);
}

static gboolean parse_size(const char *text, int64_t *bytes, GError **error) {
    double value = 0;
    if (!text[strspn(text, "0123456789")]) return rs_parse_count(text, 0, RS_LARGEST_TRANSFER, bytes, error);
    if (!rs_parse_quantity(text, RS_SIZE, &value, error)) return FALSE;
    *bytes = (int64_t)value;
    return TRUE;
}

gboolean rs_parse_value(const char *text, const rs_key *key, int64_t *value, rs_catalogue *catalogue, GError **error) {
    if ((key->type == RS_VALUE_SOURCE || key->type == RS_VALUE_TAG) && g_ascii_strcasecmp(text, "any") == 0) {
        *value = RS_ANY;
        return TRUE;
    }
    switch (key->type) {
    case RS_VALUE_RANK:
    case RS_VALUE_SOURCE: return rs_parse_count(text, 0, catalogue->ranks - 1, value, error);
    case RS_VALUE_CONTEXT:
        return g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, (guint64 *)value, NULL) ||
               rs_refuse(error, "\"%s\" is not a whole number of zero or more", text);
    case RS_VALUE_SIZE: return parse_size(text, value, error);
    case RS_VALUE_DURATION: return rs_parse_duration(text, value, error);
    case RS_VALUE_REAL: return parse_real(text, value, error);
    case RS_VALUE_FLAG: return rs_refuse(error, "it takes no value; write it alone");
    case RS_VALUE_CHOICE: return (*value = rs_choose_word(text, key->choices, "choice", error)) >= 0;
    case RS_VALUE_MEMORY: return rs_parse_memory(text, value, error);
    case RS_VALUE_LABEL: *value = rs_catalogue_label(catalogue, text); return TRUE;
    default: return rs_parse_count(text, key->is_required, key->most, value, error);
    }
}
