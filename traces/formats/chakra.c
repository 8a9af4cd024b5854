/* MLCommons Chakra: a file for each rank, named NAME.RANK.et, of protobuf messages that each follow their length. */
#include "text/input.h"
#include "text/source.h"
#include "text/words.h"
#include "traces/formats/formats.h"
#include "traces/formats/graph.h"
#include "traces/formats/mirror.h"
#include "traces/formats/pairing.h"

#include <string.h>

enum { LONGEST_MESSAGE = 1 << 28, MOST_LENGTH_BYTES = 5 };

/* The first bytes of the fields that a message can begin with. */
enum { VERSION_KEY = 1 << 3 | 2, ID_KEY = 1 << 3, NAME_KEY = 2 << 3 | 2, TYPE_KEY = 3 << 3 };

/* @return how many bytes it takes; 0 if it is not there. */
static size_t take_length(const char *data, size_t available, uint64_t *length) {
    *length = 0;
    for (size_t i = 0; i < MIN(available, MOST_LENGTH_BYTES); i++) {
        *length |= (uint64_t)(data[i] & 127) << 7 * i;
        if (!(data[i] & 128)) return i + 1;
    }
    return 0;
}

#ifdef RS_HAVE_PROTOBUF_C

#include <chakra.pb-c.h>

typedef enum node_type { MEMORY_LOAD = 2, MEMORY_STORE, COMPUTE, SEND, RECEIVE, COLLECTIVE } node_type;

static const rs_collective_kind collectives[] = {RS_ALLREDUCE,      RS_REDUCE, RS_ALLGATHER, RS_GATHER,
                                                 RS_SCATTER,        RS_BCAST,  RS_ALLTOALL,  RS_REDUCE_SCATTER,
                                                 RS_REDUCE_SCATTER, RS_BARRIER};

enum { GPU_UNIT = 1, CPU_UNIT };

typedef struct dependency {
    guint node;
    uint64_t on;
    bool is_control;
} dependency;

/* What the files show of a process group, which is known by the label of its name. */
typedef struct process_group {
    GArray *ranks;    /* whose files use the name */
    GArray *messages; /* of rs_unaddressed */
    guint written;    /* of those */
} process_group;

/* One rank's file. Until it is written, a collective's group is the label of its name, and its bytes are the input. A
 * message that names no peer has that label, plus one, as its context, and as its peer a member of the group or -1. */
typedef struct rank_file {
    rs_conversion *job;
    int rank;
    rs_graph graph;
    GHashTable *numbers; /* of the steps, from 1, by id */
    GHashTable *callers; /* by id: the member, from 1, that the enclosing call of PyTorch sends to or receives from */
    GArray *dependencies;
    bool has_data_dependencies, has_messages, is_counting;
} rank_file;

static const RsChakra__Attribute *find_attribute(const RsChakra__Node *node, const char *name) {
    for (size_t i = 0; i < node->n_attributes; i++) {
        ProtobufCBinaryData own = node->attributes[i]->name;
        if (own.len == strlen(name) && memcmp(own.data, name, own.len) == 0) return node->attributes[i];
    }
    return NULL;
}

static int64_t number_of(const RsChakra__Node *node, const char *name, int64_t otherwise) {
    const RsChakra__Attribute *value = find_attribute(node, name);
    return value ? value->as_int32 | value->as_int64 | value->as_uint32 | (int64_t)value->as_uint64 | value->as_bool
                 : otherwise;
}

static void remark(const rank_file *self, rs_remark_kind kind, const char *what) {
    if (self->is_counting) rs_catalogue_remark(self->job->catalogue, kind, 1, "%s", what);
}

/* The inputs of PyTorch's two operators are the tensors, the group, the peer within it and a tag. The kernel is a node
 * further down, so each node hands the peer on to those that it encloses. */
static int note_called_member(const rank_file *self, const RsChakra__Node *node, const char *name) {
    static const char group[] = "'<Object>', ";
    const char *input = node->inputs && node->inputs->values && rs_is_one_of(name, "c10d::send c10d::recv_")
                            ? strstr(node->inputs->values, group)
                            : NULL;
    int member = -1;
    if (input && g_ascii_isdigit(input[strlen(group)]))
        member = (int)MIN(g_ascii_strtoull(input + strlen(group), NULL, 10), RS_MOST_TRACED_RANKS);
    else if (node->n_control_dependencies == 1)
        member =
            GPOINTER_TO_INT(g_hash_table_lookup(self->callers, GSIZE_TO_POINTER(node->control_dependencies[0]))) - 1;
    if (member >= 0) g_hash_table_insert(self->callers, GSIZE_TO_POINTER(node->id), GINT_TO_POINTER(member + 1));
    return member;
}

static int group_label(const rank_file *self, const RsChakra__Node *node) {
    const RsChakra__Attribute *group = find_attribute(node, "pg_name");
    return rs_catalogue_label(self->job->catalogue, group && group->as_text ? group->as_text : "");
}

static gboolean describe_communication(rank_file *self, const RsChakra__Node *node, int called_member,
                                       rs_trace_step *step, GError **error) {
    step->bytes = number_of(node, "comm_size", 0);
    step->api = RS_API_NCCL;
    step->memory = RS_DEVICE_MEMORY;
    if (step->bytes < 0 || step->bytes > RS_LARGEST_TRANSFER)
        return rs_refuse(error, "comm_size is %" G_GINT64_FORMAT "; give it in bytes", step->bytes);
    if (node->type == COLLECTIVE) {
        int64_t type = number_of(node, "comm_type", 0);
        if (type < 0 || type >= (int64_t)G_N_ELEMENTS(collectives))
            return rs_refuse(error, "comm_type is %" G_GINT64_FORMAT ", but must be from 0 to 9", type);
        step->kind = RS_STEP_COLLECTIVE;
        step->collective = collectives[type];
        step->group = group_label(self, node);
        return TRUE;
    }
    const char *key = node->type == SEND ? "comm_dst" : "comm_src";
    self->has_messages = true;
    step->kind = node->type == SEND ? RS_STEP_SEND : RS_STEP_RECEIVE;
    step->peer_memory = RS_DEVICE_MEMORY;
    step->tag = number_of(node, "comm_tag", 0) & G_MAXINT;
    step->peer = number_of(node, key, -1);
    if (step->peer < 0) {
        step->peer = called_member;
        step->context = group_label(self, node) + 1;
        return TRUE;
    }
    return step->peer < self->job->file_count || self->job->file_count == 1 ||
           rs_refuse(error,
                     "%s is %" G_GINT64_FORMAT ", but the file of that rank is missing; put it beside the others", key,
                     step->peer);
}

static gboolean add_node(rank_file *self, const RsChakra__Node *node, GError **error) {
    g_autofree char *name = g_utf8_make_valid(node->name ? node->name : "", -1);
    bool is_on_cpu = number_of(node, "is_cpu_op", 0), communicates = node->type >= SEND && node->type <= COLLECTIVE;
    rs_trace_step step = {RS_STEP_COMPUTE, .place = (int64_t)node->id,
                          .label = rs_catalogue_label(self->job->catalogue, name)};
    int called_member = note_called_member(self, node, name);
    if (communicates && (!is_on_cpu || find_attribute(node, "comm_size"))) {
        if (!describe_communication(self, node, called_member, &step, error)) return FALSE;
    } else {
        step.duration = (rs_time)MIN(node->microseconds, RS_TIME_LIMIT / RS_MICROSECOND) * RS_MICROSECOND;
        step.unit = step.duration == 0 ? 0 : is_on_cpu ? CPU_UNIT : GPU_UNIT;
        if (step.duration == 0 &&
            (number_of(node, "num_ops", 0) > 0 || node->type == MEMORY_LOAD || node->type == MEMORY_STORE))
            remark(self, RS_SKIPPED, "a node that has operations or bytes but no duration");
    }
    guint number = self->graph.steps->len;
    for (size_t i = 0; i < node->n_control_dependencies; i++)
        g_array_append_vals(self->dependencies, &(dependency){number, node->control_dependencies[i], true}, 1);
    for (size_t i = 0; i < node->n_data_dependencies; i++)
        g_array_append_vals(self->dependencies, &(dependency){number, node->data_dependencies[i], false}, 1);
    self->has_data_dependencies |= node->n_data_dependencies > 0;
    g_array_append_val(self->graph.steps, step);
    return g_hash_table_insert(self->numbers, GSIZE_TO_POINTER(node->id), GUINT_TO_POINTER(number + 1)) ||
           rs_refuse(error, "an earlier node has this id too; convert the trace again");
}

/* Metadata has a text where a node has its id, or else only attributes, which would be a node's name. */
static bool is_metadata(const char *message, size_t bytes, const RsChakra__Node *node) {
    return bytes == 0 || *message == VERSION_KEY ||
           (*message == NAME_KEY && (!node || (!node->has_type && !node->has_microseconds)));
}

static gboolean read_nodes(rank_file *self, rs_source *source, GError **error) {
    const char *data = NULL;
    for (size_t available; (available = rs_source_peek(source, MOST_LENGTH_BYTES, &data)) > 0;) {
        uint64_t bytes = 0, offset = source->offset;
        size_t prefix = take_length(data, available, &bytes);
        if (!prefix || bytes > LONGEST_MESSAGE || rs_source_peek(source, prefix + bytes, &data) < prefix + bytes)
            return rs_source_check(source, error) &&
                   rs_refuse(error,
                             "%s: is truncated: the message at byte %" G_GUINT64_FORMAT
                             " is cut short; copy the file again",
                             source->path, offset);
        RsChakra__Node *node = rs_chakra__node__unpack(NULL, bytes, (const uint8_t *)data + prefix);
        bool is_skipped = offset == 0 && is_metadata(data + prefix, bytes, node);
        if (!node && !is_skipped)
            return rs_refuse(error,
                             "%s: the message at byte %" G_GUINT64_FORMAT " is not a Chakra node; copy the file again",
                             source->path, offset);
        if (!is_skipped && !add_node(self, node, error))
            g_prefix_error(error, "%s, node %" G_GUINT64_FORMAT ": ", source->path, node->id);
        if (node) rs_chakra__node__free_unpacked(node, NULL);
        if (*error) return FALSE;
        rs_source_skip(source, prefix + bytes);
    }
    return rs_source_check(source, error) &&
           (self->graph.steps->len > 0 ||
            rs_refuse(error, "%s: has no nodes, so it may be truncated; copy it again", source->path));
}

/* In a trace from PyTorch, a control dependency names the call that a node is inside, and is no order in time. */
static gboolean add_dependencies(rank_file *self, const char *path, GError **error) {
    bool controls_are_calls = false;
    for (guint i = 0; i < self->graph.steps->len; i++) {
        const rs_trace_step *step = &g_array_index(self->graph.steps, rs_trace_step, i);
        controls_are_calls |= self->has_data_dependencies && step->kind == RS_STEP_COMPUTE && step->unit == CPU_UNIT;
    }
    for (guint i = 0; i < self->dependencies->len; i++) {
        dependency each = g_array_index(self->dependencies, dependency, i);
        guint found = GPOINTER_TO_UINT(g_hash_table_lookup(self->numbers, GSIZE_TO_POINTER(each.on)));
        if (!found && !each.is_control)
            return rs_refuse(error,
                             "%s, node %" G_GINT64_FORMAT ": it depends on node %" G_GUINT64_FORMAT
                             ", which is missing; the file may be truncated",
                             path, g_array_index(self->graph.steps, rs_trace_step, each.node).place, each.on);
        if (!found) remark(self, RS_SKIPPED, "a control dependency on a node that is not in the file");
        if (found && !(each.is_control && controls_are_calls))
            rs_graph_require(&self->graph, each.node, found - 1, false);
    }
    return TRUE;
}

static gboolean read_file(rank_file *self, GError **error) {
    g_autoptr(rs_source) source = rs_source_open(self->job->files[self->rank], error);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL), callers = g_hash_table_new(NULL, NULL);
    self->numbers = numbers;
    self->callers = callers;
    g_autoptr(GArray) dependencies = g_array_new(FALSE, FALSE, sizeof(dependency));
    self->dependencies = dependencies;
    return source && read_nodes(self, source, error) && add_dependencies(self, source->path, error);
}

static bool is_unaddressed(const rs_trace_step *step) {
    return step->kind <= RS_STEP_RECEIVE && step->context > 0;
}

/* Groups are kept by their labels, and most labels are not those of groups. */
static process_group *group_at(GArray *groups, int64_t label) {
    if (groups->len <= label) g_array_set_size(groups, (guint)label + 1);
    return &g_array_index(groups, process_group, label);
}

static void clear_group(void *data) {
    process_group *group = data;
    g_clear_pointer(&group->ranks, g_array_unref);
    g_clear_pointer(&group->messages, g_array_unref);
}

/* A process group is the ranks whose files use its name. With no name, it is all of them. */
static gboolean find_groups(rs_conversion *job, GArray *groups, GError **error) {
    for (int rank = 0; rank < (int)job->file_count; rank++) {
        g_auto(rs_graph) graph = rs_graph_new();
        if (!read_file(&(rank_file){job, rank, graph, .is_counting = false}, error)) return FALSE;
        for (guint i = 0; i < graph.steps->len; i++) {
            const rs_trace_step *step = &g_array_index(graph.steps, rs_trace_step, i);
            if (step->kind != RS_STEP_COLLECTIVE && !is_unaddressed(step)) continue;
            process_group *group = group_at(groups, is_unaddressed(step) ? step->context - 1 : step->group);
            if (!group->ranks)
                *group = (process_group){.ranks = g_array_new(FALSE, FALSE, sizeof(int)),
                                         .messages = g_array_new(FALSE, FALSE, sizeof(rs_unaddressed))};
            if (group->ranks->len == 0 || g_array_index(group->ranks, int, group->ranks->len - 1) != rank)
                g_array_append_val(group->ranks, rank);
            rs_unaddressed message = {
                .rank = rank, .is_send = step->kind == RS_STEP_SEND, .bytes = step->bytes, .peer = (int)step->peer};
            if (is_unaddressed(step)) g_array_append_val(group->messages, message);
        }
    }
    return TRUE;
}

static gboolean find_peers(rs_conversion *job, const process_group *group, const char *name, GError **error) {
    bool is_world = !*name || strcmp(name, "0") == 0; /* PyTorch's name for its default group */
    for (guint i = 0; i < group->messages->len && !is_world; i++) {
        int *peer = &g_array_index(group->messages, rs_unaddressed, i).peer;
        *peer = (guint)*peer < group->ranks->len ? g_array_index(group->ranks, int, *peer) : -1;
    }
    if (rs_peers_agree(group->messages)) return TRUE;
    rs_catalogue_remark(job->catalogue, RS_GUESSED, group->messages->len,
                        "the peer of a send or a receive that names none, from its group and its order");
    return rs_guess_peers(group->messages) ||
           rs_refuse(error,
                     "%s: the sends and receives of group \"%s\" name no peers, and do not pair up, as when Chakra's "
                     "converter makes one node of a batch; replay the files of PyTorch's profiler instead",
                     job->request.name, name);
}

static void settle_messages(const rs_graph *graph, GArray *groups) {
    for (guint i = 0; i < graph->steps->len; i++) {
        rs_trace_step *step = &g_array_index(graph->steps, rs_trace_step, i);
        process_group *group = is_unaddressed(step) ? group_at(groups, step->context - 1) : NULL;
        if (group && group->messages && group->written < group->messages->len)
            step->peer = g_array_index(group->messages, rs_unaddressed, group->written++).peer;
    }
}

/* As ASTRA-sim does, we take comm_size to be a rank's input. */
static void settle_collectives(rs_catalogue *catalogue, const rs_graph *graph, GArray *groups) {
    for (guint i = 0; i < graph->steps->len; i++) {
        rs_trace_step *step = &g_array_index(graph->steps, rs_trace_step, i);
        if (step->kind != RS_STEP_COLLECTIVE) continue;
        const char *name = catalogue->labels->pdata[step->group];
        const GArray *ranks = *name ? group_at(groups, step->group)->ranks : NULL;
        step->group = rs_catalogue_named_group(catalogue, name, ranks ? (const int *)ranks->data : NULL,
                                               ranks ? (int)ranks->len : catalogue->ranks);
        int size = rs_catalogue_group(catalogue, step->group)->size;
        if (step->collective == RS_ALLTOALL) step->block_sizes = RS_GUESSED_BLOCKS;
        if (step->collective == RS_ALLTOALL || step->collective == RS_REDUCE_SCATTER || step->collective == RS_SCATTER)
            step->bytes = (step->bytes + size - 1) / size;
    }
}

static gboolean convert_file(rs_conversion *job, int rank, GArray *groups, GError **error) {
    g_auto(rs_graph) graph = rs_graph_new();
    rank_file file = {job, rank, graph, .is_counting = true};
    if (!read_file(&file, error)) return FALSE;
    bool is_alone = job->file_count == 1;
    if (is_alone && file.has_messages)
        return rs_refuse(
            error,
            "%s: has sends or receives, and the files of its peers are missing; name the folder of all ranks' files",
            job->files[0]);
    settle_collectives(job->catalogue, &graph, groups);
    settle_messages(&graph, groups);
    if (is_alone && job->catalogue->groups->len > 0 && !job->request.ranks)
        return rs_refuse(
            error,
            "%s: has collectives, but the other ranks' files are missing; name the folder that has them all, "
            "or add -np N to let this one stand for N ranks",
            job->files[0]);
    for (int each = rank; each < (is_alone ? job->catalogue->ranks : rank + 1); each++) {
        int cycle = rs_graph_write(&graph, job->writer, each);
        if (cycle >= 0)
            return rs_refuse(error,
                             "%s, node %" G_GINT64_FORMAT
                             ": it is part of a dependency cycle; remove one of its dependencies",
                             job->files[rank], g_array_index(graph.steps, rs_trace_step, cycle).place);
        rs_note_rank_file(job, each, job->files[rank]);
    }
    return TRUE;
}

/* @return the last number in the file's name, or -1. What is before it goes to @p stem. */
static int rank_in_name(const char *path, char **stem) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path, *digits = name + strlen(name);
    while (digits > name && !g_ascii_isdigit(digits[-1])) digits--;
    while (digits > name && g_ascii_isdigit(digits[-1])) digits--;
    *stem = g_strndup(path, (size_t)(digits - path));
    return g_ascii_isdigit(*digits) ? (int)MIN(g_ascii_strtoull(digits, NULL, 10), G_MAXINT) : -1;
}

static gboolean check_names(const rs_conversion *job, GError **error) {
    g_autofree char *first_stem = NULL;
    rank_in_name(job->files[0], &first_stem);
    for (int rank = 0; rank < (int)job->file_count; rank++) {
        g_autofree char *stem = NULL;
        int named = rank_in_name(job->files[rank], &stem);
        if (strcmp(stem, first_stem) != 0 || named < rank)
            return rs_refuse(error, "%s: has more than one trace, such as %s and %s; name one by its prefix",
                             job->request.name, job->files[0], job->files[rank]);
        if (named != rank)
            return rs_refuse(error, "%s: rank %d is missing; there should be a file %s%d.et", job->request.name, rank,
                             stem, rank);
    }
    return TRUE;
}

static gboolean convert(rs_conversion *job, GError **error) {
    g_autoptr(GArray) groups = g_array_new(FALSE, TRUE, sizeof(process_group));
    g_array_set_clear_func(groups, clear_group);
    g_autofree char *stem = NULL;
    int first = rank_in_name(job->files[0], &stem);
    if (job->file_count == 1) {
        rs_mirror_begin(job, (rs_mirror){MAX(first, 0), 1});
    } else {
        rs_catalogue_set_ranks(job->catalogue, (int)job->file_count);
        if (!check_names(job, error) || !find_groups(job, groups, error)) return FALSE;
    }
    for (guint label = 0; label < groups->len; label++)
        if (group_at(groups, label)->messages &&
            !find_peers(job, group_at(groups, label), job->catalogue->labels->pdata[label], error))
            return FALSE;
    for (int rank = 0; rank < (int)job->file_count; rank++)
        if (!convert_file(job, rank, groups, error)) return FALSE;
    if (job->file_count == 1 && job->catalogue->groups->len > 1)
        rs_catalogue_remark(job->catalogue, RS_GUESSED, job->catalogue->groups->len,
                            "that a process group has all ranks");
    return TRUE;
}

#else

static gboolean convert(rs_conversion *job, GError **error) {
    return rs_refuse(
        error,
        "%s: is Chakra, and ranksim was built without protobuf-c; build with libprotobuf-c-dev and protobuf-c-compiler",
        job->files[0]);
}

#endif

/* There is no magic number, but each message begins with one of a few fields. */
static bool recognises(rs_head head) {
    static const char keys[] = {VERSION_KEY, ID_KEY, NAME_KEY, TYPE_KEY, 0};
    size_t at = 0, controls = 0;
    for (int messages = 0; messages < 2 && at < head.length; messages++) {
        uint64_t bytes = 0;
        size_t prefix = take_length(head.bytes + at, head.length - at, &bytes);
        if (at + prefix >= head.length) break;
        if (!prefix || (bytes > 0 && (!head.bytes[at + prefix] || !strchr(keys, head.bytes[at + prefix]))))
            return false;
        at += prefix + bytes;
    }
    for (size_t i = 0; i < MIN(head.length, 64); i++)
        controls += g_ascii_iscntrl(head.bytes[i]) && !g_ascii_isspace(head.bytes[i]);
    return at > 2 && controls > 0;
}

const rs_format rs_chakra_format = {"Chakra", "node", true, recognises, convert};
