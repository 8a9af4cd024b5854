/* What a kernel communicates. Its name is the last resort: an all-to-all runs as SendRecv. */
#include "text/input.h"
#include "text/words.h"
#include "traces/formats/kineto/profile.h"

#include <string.h>

typedef struct fragment {
    const char *text;
    int value;
} fragment;

/* Looked for in this order, in a name that has only its letters and digits. */
static const fragment collectives[] = {{"allreduce", RS_ALLREDUCE},
                                       {"barrier", RS_ALLREDUCE},
                                       {"reducescatter", RS_REDUCE_SCATTER},
                                       {"allgather", RS_ALLGATHER},
                                       {"alltoall", RS_ALLTOALL},
                                       {"broadcast", RS_BCAST},
                                       {"reduce", RS_REDUCE},
                                       {"gather", RS_GATHER},
                                       {"scatter", RS_SCATTER},
                                       {NULL, -1}};

static const fragment type_sizes[] = {
    {"float8", 1}, {"float4", 1}, {"bfloat16", 2}, {"complexdouble", 16}, {"complexfloat", 8}, {"half", 2},
    {"short", 2},  {"16", 2},     {"double", 8},   {"long", 8},           {"64", 8},           {"char", 1},
    {"byte", 1},   {"bool", 1},   {"int8", 1},     {"float", 4},          {"int", 4},          {NULL, 0}};

static char *squeeze(const char *name) {
    char *letters = g_ascii_strdown(name ? name : "", -1), *to = letters;
    for (const char *from = letters; *from; from++)
        if (g_ascii_isalnum(*from)) *to++ = *from;
    *to = '\0';
    return letters;
}

static int look_up(const fragment *table, const char *name) {
    g_autofree char *letters = squeeze(name);
    while (table->text && !strstr(letters, table->text)) table++;
    return table->value;
}

/* The others are PyTorch's and vLLM's own collectives, over NVLink. */
bool rs_is_exchange_kernel(const char *name) {
    return g_str_has_prefix(name, "nccl") || strstr(name, "multimem_all_") || strstr(name, "_shot_all_reduce") ||
           strstr(name, "cross_device_reduce");
}

static int64_t to_bytes(double elements, const char *type) {
    double bytes = elements * look_up(type_sizes, type);
    return bytes >= 0 && bytes <= RS_LARGEST_TRANSFER && (bytes > 0 || elements == 0) ? (int64_t)bytes : -1;
}

static int small_number(const cJSON *arguments, const char *key, int otherwise) {
    const cJSON *value = rs_json_member(arguments, key);
    return cJSON_IsNumber(value) && value->valueint >= 0 && value->valueint <= RS_MOST_TRACED_RANKS ? value->valueint
                                                                                                    : otherwise;
}

/* The splits may count rows rather than elements, so they share out the input. */
static GArray *read_splits(const char *list, int64_t input_bytes) {
    g_autoptr(cJSON) sizes = list ? cJSON_Parse(list) : NULL;
    double sum = 0;
    for (const cJSON *size = sizes ? sizes->child : NULL; size; size = size->next) sum += fmax(size->valuedouble, 0);
    if (!sizes || !cJSON_IsArray(sizes) || !(sum > 0 && isfinite(sum * (double)input_bytes)) || input_bytes < 0)
        return NULL;
    GArray *splits = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (const cJSON *size = sizes->child; size; size = size->next)
        g_array_append_vals(splits,
                            &(uint64_t){(uint64_t)llround((double)input_bytes * fmax(size->valuedouble, 0) / sum)}, 1);
    return splits;
}

static void read_collective_arguments(rs_exchange *self, const cJSON *arguments) {
    const char *type = cJSON_GetStringValue(rs_json_member(arguments, "dtype"));
    self->input_bytes = to_bytes(cJSON_GetNumberValue(rs_json_member(arguments, "In msg nelems")), type);
    self->output_bytes = to_bytes(cJSON_GetNumberValue(rs_json_member(arguments, "Out msg nelems")), type);
    self->group_size = small_number(arguments, "Group size", 0);
    self->group_name = g_intern_string(cJSON_GetStringValue(rs_json_member(arguments, "Process Group Name")));
    self->group_ranks = g_intern_string(cJSON_GetStringValue(rs_json_member(arguments, "Process Group Ranks")));
    self->peer = small_number(arguments, self->kind == RS_SEND_EXCHANGE ? "Dst Rank" : "Src Rank", -1);
    if (self->collective == RS_ALLTOALL)
        self->splits = read_splits(cJSON_GetStringValue(rs_json_member(arguments, "In split size")), self->input_bytes);
}

static void read_shapes(rs_exchange *self, const cJSON *arguments) {
    const cJSON *shapes = rs_json_member(arguments, "Input Dims"), *types = rs_json_member(arguments, "Input type");
    const cJSON *type = cJSON_IsArray(types) ? types->child : NULL;
    for (const cJSON *shape = cJSON_IsArray(shapes) ? shapes->child : NULL; shape && type;
         shape = shape->next, type = type->next) {
        double elements = 1;
        for (const cJSON *length = shape->child; length; length = length->next) elements *= length->valuedouble;
        int64_t bytes = shape->child || shape == shapes->child ? to_bytes(elements, cJSON_GetStringValue(type)) : -1;
        if (bytes >= 0) self->input_bytes = MIN(MAX(self->input_bytes, 0) + bytes, RS_LARGEST_TRANSFER);
    }
}

rs_exchange *rs_exchange_read(rs_kineto *profile, const char *name, const cJSON *arguments) {
    const char *given = cJSON_GetStringValue(rs_json_member(arguments, "Collective name"));
    const char *call = given ? given : g_str_has_prefix(name, "nccl:") ? name + strlen("nccl:") : name;
    int collective = strstr(call, "cross_device_reduce") ? RS_ALLREDUCE : look_up(collectives, call);
    rs_exchange *self = g_new(rs_exchange, 1);
    *self = (rs_exchange){collective >= 0                  ? RS_COLLECTIVE_EXCHANGE
                          : g_str_has_prefix(call, "send") ? RS_SEND_EXCHANGE
                          : g_str_has_prefix(call, "recv") ? RS_RECEIVE_EXCHANGE
                                                           : RS_UNKNOWN_EXCHANGE,
                          MAX(collective, 0), -1, -1, .peer = -1};
    if (given)
        read_collective_arguments(self, arguments);
    else
        read_shapes(self, arguments);
    /* As in "nccl:send 0->1" and "nccl:recv 1<-0". */
    const char *arrow = strstr(call, "->") ? strstr(call, "->") : strstr(call, "<-");
    if (arrow) rs_parse_int(arrow + 2, 0, RS_MOST_TRACED_RANKS, &self->peer, NULL);
    g_ptr_array_add(profile->exchanges, self);
    return self;
}

void rs_exchange_free(void *exchange) {
    g_clear_pointer(&((rs_exchange *)exchange)->splits, g_array_unref);
    g_free(exchange);
}

static void append_ranks(const cJSON *list, GArray *members) {
    for (const cJSON *rank = list && cJSON_IsArray(list) ? list->child : NULL; rank; rank = rank->next)
        g_array_append_val(members, rank->valueint);
}

/* A long list is cut short with dots, and an empty one means all ranks. */
static gboolean list_members(const rs_kineto *profile, const rs_exchange *exchange, int ranks, GArray *members,
                             GError **error) {
    g_autoptr(cJSON) listed = exchange->group_ranks ? cJSON_Parse(exchange->group_ranks) : NULL;
    int size = exchange->group_size ? exchange->group_size : ranks;
    append_ranks(listed, members);
    for (const cJSON *group = profile->groups ? profile->groups->child : NULL; group && members->len == 0;
         group = group->next)
        if (exchange->group_name &&
            g_strcmp0(cJSON_GetStringValue(rs_json_member(group, "pg_name")), exchange->group_name) == 0)
            append_ranks(rs_json_member(group, "ranks"), members);
    if (members->len == 0) {
        char *rest = NULL;
        bool is_cut = size < ranks && exchange->group_ranks && strstr(exchange->group_ranks, "...");
        int first = is_cut ? (int)g_ascii_strtoll(exchange->group_ranks + 1, &rest, 10) : 0;
        int64_t stride = is_cut ? (int)g_ascii_strtoll(rest + 1, NULL, 10) - (int64_t)first : 1;
        for (int i = 0; i < size && (is_cut || size == ranks); i++)
            g_array_append_vals(members, &(int){(int)(first + i * stride)}, 1);
    }
    for (guint i = 0; i < members->len; i++)
        if ((unsigned)g_array_index(members, int, i) >= (unsigned)ranks)
            return rs_refuse(error,
                             "the collective has rank %d, whose file is missing; name the folder of all ranks' files",
                             g_array_index(members, int, i));
    return members->len > 0 ||
           rs_refuse(
               error,
               "the collective is among %d of %d ranks, and does not say which; profile with PyTorch 2.3 or later",
               size, ranks);
}

/* @return the group, or -1 with an error. */
static int find_group(const rs_casting *casting, const rs_exchange *exchange, GError **error) {
    rs_catalogue *catalogue = casting->writer->catalogue;
    const char *name = exchange->group_name ? exchange->group_name : "0";
    g_autofree char *own_key = g_strdup_printf("rank %d %s %d %s", casting->rank, name, exchange->group_size,
                                               exchange->group_ranks ? exchange->group_ranks : "");
    int number = rs_catalogue_find_group(catalogue, own_key);
    if (number >= 0) return number;
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(int));
    if (!list_members(casting->profile, exchange, casting->mirror ? casting->mirror->recorded_ranks : catalogue->ranks,
                      members, error))
        return -1;
    g_autoptr(GString) key = g_string_append_c(g_string_new(name), ' ');
    rs_append_list(key, (const int *)members->data, members->len);
    if (casting->mirror)
        number = rs_mirror_group(catalogue, *casting->mirror, name, members, casting->rank, error);
    else
        number = rs_catalogue_named_group(catalogue, key->str, (const int *)members->data, (int)members->len);
    if (number >= 0) rs_catalogue_name_group(catalogue, number, own_key);
    return number;
}

static void remark(const rs_casting *casting, rs_remark_kind kind, const char *what) {
    if (!casting->mirror || casting->rank == 0) rs_catalogue_remark(casting->writer->catalogue, kind, 1, "%s", what);
}

/* At another scale the whole buffer stays the same, as a model's shards add up to the model. */
static void size_collective(const rs_casting *casting, const rs_exchange *exchange, int size, rs_trace_step *step,
                            GArray *offsets) {
    int recorded_size = exchange->group_size ? exchange->group_size
                        : casting->mirror    ? casting->mirror->recorded_ranks
                                             : size;
    double whole = (double)MAX(exchange->input_bytes, 0);
    if (step->collective == RS_ALLGATHER || step->collective == RS_GATHER) whole *= recorded_size;
    if (step->collective == RS_SCATTER && exchange->output_bytes > 0)
        whole = (double)exchange->output_bytes * recorded_size;
    step->bytes =
        (int64_t)fmin(ceil(whole / (rs_collective_has_blocks(step->collective) ? size : 1)), RS_LARGEST_TRANSFER);
    step->block_sizes = RS_GUESSED_BLOCKS;
    if (step->collective != RS_ALLTOALL) return;
    step->block_sizes = RS_UNEVEN_BLOCKS;
    if (!exchange->splits || exchange->splits->len != (guint)size || casting->mirror) {
        if (exchange->splits || !exchange->group_size) remark(casting, RS_GUESSED, "equal blocks in an all-to-all");
        return;
    }
    uint64_t *sums = (uint64_t *)g_array_set_size(offsets, (guint)size + 1)->data;
    for (int i = 0; i < size; i++) sums[i + 1] = sums[i] + g_array_index(exchange->splits, uint64_t, i);
    step->block_sizes = RS_LISTED_BLOCKS;
    step->offsets = sums;
}

gboolean rs_exchange_step(const rs_casting *casting, const rs_exchange *exchange, rs_trace_step *step, GArray *offsets,
                          GError **error) {
    rs_catalogue *catalogue = casting->writer->catalogue;
    bool is_message = exchange->kind == RS_SEND_EXCHANGE || exchange->kind == RS_RECEIVE_EXCHANGE;
    if (is_message && casting->mirror)
        return rs_refuse(
            error, "this is a send or a receive, and the peer's file is missing; name the folder of all ranks' files");
    if (exchange->kind == RS_UNKNOWN_EXCHANGE || (is_message && exchange->peer < 0)) {
        remark(casting, RS_SKIPPED, "an NCCL kernel that does not say what it sent to whom; it takes no time");
        return FALSE;
    }
    int number = find_group(casting, exchange, error);
    if (number < 0) return FALSE;
    const rs_group *group = rs_catalogue_group(catalogue, number);
    int member = rs_catalogue_member(catalogue, number, casting->rank);
    if (member < 0 || (is_message && exchange->peer >= group->size))
        return rs_refuse(error, "rank %d or its peer is not in the kernel's process group; the file is damaged",
                         casting->rank);
    if (exchange->input_bytes < 0)
        remark(casting, RS_GUESSED, "that a kernel with no size sends nothing; profile with record_shapes=True");
    if (exchange->group_size == 0)
        remark(casting, RS_GUESSED, "that a kernel with no process group is among all ranks");
    step->api = RS_API_NCCL;
    step->memory = RS_DEVICE_MEMORY;
    if (is_message) {
        step->kind = exchange->kind == RS_SEND_EXCHANGE ? RS_STEP_SEND : RS_STEP_RECEIVE;
        step->bytes = MAX(MAX(exchange->input_bytes, exchange->output_bytes), 0);
        step->peer = group->ranks[exchange->peer];
        step->context = number;
        step->peer_memory = RS_DEVICE_MEMORY;
        return TRUE;
    }
    step->kind = RS_STEP_COLLECTIVE;
    step->group = number;
    step->member = member;
    step->collective = exchange->collective;
    size_collective(casting, exchange, group->size, step, offsets);
    return TRUE;
}
