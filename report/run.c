#include "report/common.h"

#include <string.h>

static const char *compute_phrase(const rs_run_result *result) {
    if (strcmp(result->compute, "none") == 0) return "not counting compute";
    return strcmp(result->compute, "counted") == 0 ? "with counted compute"
                                                   : "with measured compute, which varies between runs";
}

/* What the time must be read with. */
static void append_notes(GString *text, const rs_run_result *result) {
    if (result->lacks_counters)
        g_string_append(
            text, "\nranksim: to include compute, add --compute measured, or build the program with `ranksim cc`");
    if (result->largest_moved != UINT64_MAX)
        g_string_append_printf(
            text, "\nranksim: timing only: no data moved in %s of over %s, so the program's results may be wrong",
            rs_format_count((int64_t)result->findings.hollow_operations, "operation").text,
            rs_format_size(result->largest_moved).text);
    if (result->findings.sampled_kernels)
        g_string_append_printf(text, "\nranksim: timing only: %s ran only a sample of the blocks",
                               rs_format_count((int64_t)result->findings.sampled_kernels, "kernel").text);
    if (result->findings.shares_memory)
        g_string_append(
            text,
            "\nranksim: loads and stores in shared windows and mapped heaps are timed as those of private memory");
}

/* As "MPICH, CUDA and NCCL". */
static char *list_libraries(const rs_run_result *result) {
    GString *list = g_string_new(NULL);
    for (rs_api api = 0; api < RS_APIS; api++) {
        bool is_last = result->findings.apis >> api == 1;
        if (result->titles[api])
            g_string_append_printf(list, "%s%s", list->len == 0 ? "" : is_last ? " and " : ", ", result->titles[api]);
    }
    return g_string_free(list, FALSE);
}

static bool read_alike(const rs_choice *a, const rs_choice *b) {
    return a->kind == b->kind && a->api == b->api && a->algorithm == b->algorithm && a->protocol == b->protocol;
}

/* The calls of all that differ from this choice only in their channels; 0 if it is not the first of them. */
static uint64_t calls_like(const GArray *choices, guint index) {
    uint64_t calls = 0;
    for (guint i = 0; i < choices->len; i++) {
        const rs_choice *other = &g_array_index(choices, rs_choice, i);
        if (!read_alike(other, &g_array_index(choices, rs_choice, index))) continue;
        if (i < index) return 0;
        calls += other->calls;
    }
    return calls;
}

/* Whose it was goes without saying, unless several libraries have collectives. */
static void append_choices(GString *text, const rs_run_result *result) {
    const rs_choice *choices = (const rs_choice *)result->choices->data;
    bool mixed = false;
    for (guint i = 0; i < result->choices->len; i++) mixed |= choices[i].api != choices[0].api;
    for (guint i = 0; i < result->choices->len; i++) {
        uint64_t calls = calls_like(result->choices, i);
        if (calls == 0) continue;
        g_string_append_printf(text, "%s%" G_GUINT64_FORMAT " %s%s%s by %s",
                               i ? ", " : "\nranksim: collectives: ", calls,
                               mixed ? result->titles[choices[i].api] : "", mixed ? " " : "",
                               rs_collective_names[choices[i].kind], rs_choice_label(&choices[i]).text);
    }
}

char *rs_run_text(const rs_run_result *result) {
    GString *text = g_string_new(NULL);
    g_autofree char *libraries = list_libraries(result);
    g_string_append_printf(text, "ranksim: %s on %s of %s with %s took %.3f us, %s\n",
                           rs_format_count(result->ranks, "rank").text, rs_format_count(result->nodes, "node").text,
                           result->conditions.platform, libraries, rs_time_us(result->path.end),
                           compute_phrase(result));
    g_string_append(text, "ranksim: limited by ");
    rs_append_causes(text, &result->path, &result->conditions, 4);
    append_choices(text, result);
    append_notes(text, result);
    if (result->oversubscribed)
        g_string_append_printf(
            text,
            "\nranksim: warning: %d ranks share a node with too few hardware threads, and the cost of "
            "that is not modelled",
            result->oversubscribed);
    if (result->unreceived_messages)
        g_string_append_printf(text, "\nranksim: warning: %s sent and never received",
                               rs_format_count((int64_t)result->unreceived_messages, "message").text);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

cJSON *rs_run_json(const rs_run_result *result) {
    cJSON *json = rs_conditions_json(&result->conditions);
    cJSON_AddNumberToObject(json, "nodes", result->nodes);
    cJSON_AddNumberToObject(json, "ranks", result->ranks);
    cJSON_AddStringToObject(json, "compute", result->compute);
    cJSON_AddNumberToObject(json, "cpus_per_rank", result->cores_per_rank);
    cJSON_AddBoolToObject(json, "timing_only", result->largest_moved != UINT64_MAX);
    rs_add_path(json, &result->path, &result->conditions);
    cJSON_AddNumberToObject(json, "unreceived_messages", (double)result->unreceived_messages);
    cJSON *collectives = cJSON_AddArrayToObject(json, "collectives");
    for (guint i = 0; i < result->choices->len; i++) {
        const rs_choice *choice = &g_array_index(result->choices, rs_choice, i);
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "collective", rs_collective_names[choice->kind]);
        cJSON_AddStringToObject(entry, "library", result->titles[choice->api]);
        rs_add_choice(entry, choice);
        cJSON_AddNumberToObject(entry, "calls", (double)choice->calls);
        cJSON_AddItemToArray(collectives, entry);
    }
    return json;
}
