/* The summary of a live run, as text and as JSON. */
#include "report/common.h"

#include <string.h>

static const char *compute_phrase(const rs_run_result *result) {
    if (strcmp(result->compute, "none") == 0)
        return result->findings.declares_work ? "with the work that it declares" : "not counting compute";
    return strcmp(result->compute, "counted") == 0 ? "with counted compute"
                                                   : "with measured compute, which varies between runs";
}

/* What the time must be read with. */
static void append_notes(GString *text, const rs_run_result *result) {
    if (result->lacks_counters && !result->findings.declares_work)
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

char *rs_run_text(const rs_run_result *result) {
    GString *text = g_string_new(NULL);
    g_autofree char *libraries = rs_list_libraries(result);
    g_string_append_printf(text, "ranksim: %s on %s of %s with %s took %.3f us, %s",
                           rs_format_count(result->ranks, "rank").text, rs_format_count(result->nodes, "node").text,
                           result->conditions.platform, libraries, rs_time_us(result->path.end),
                           compute_phrase(result));
    rs_append_diagnosis(text, RS_SIGNED, result->diagnosis, &result->conditions);
    rs_append_choices(text, result, "\nranksim: collectives  ");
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
    rs_add_outcome(json, result);
    return json;
}
