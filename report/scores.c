/* Scores and calibrations as text. */
#include "report/report.h"

#include <string.h>

static double percent_at(const cJSON *object, const char *key) {
    return 100 * rs_json_member(object, key)->valuedouble;
}

static const char *text_at(const cJSON *object, const char *key) {
    return rs_json_member(object, key)->valuestring;
}

static int widest(const cJSON *list, const char *key, int least) {
    for (const cJSON *item = list->child; item; item = item->next)
        least = MAX(least, (int)strlen(key ? text_at(item, key) : item->string));
    return least;
}

static void append_series(GString *text, const cJSON *all, bool with_platform) {
    int width = widest(all, "id", 6);
    g_string_append_printf(text, "%-*s %9s %7s %7s %7s%s\n", width, "series", "ranks", "points", "median", "90th",
                           with_platform ? "  platform" : "");
    for (const cJSON *series = all->child; series; series = series->next) {
        rs_label ranks = rs_label_printf("%dx%d", rs_json_member(series, "nodes")->valueint,
                                         rs_json_member(series, "ranks_per_node")->valueint);
        g_string_append_printf(text, "%-*s %9s %7d %6.1f%% %6.1f%%", width, text_at(series, "id"), ranks.text,
                               cJSON_GetArraySize(rs_json_member(series, "points")), percent_at(series, "median_error"),
                               percent_at(series, "p90_error"));
        if (with_platform)
            g_string_append_printf(text, "  %s%s", text_at(series, "platform"),
                                   cJSON_IsTrue(rs_json_member(series, "fitted")) ? ", fitted" : "");
        g_string_append_c(text, '\n');
    }
}

static void append_totals(GString *text, const cJSON *scores, bool says_fitted) {
    for (const cJSON *total = rs_json_member(scores, "totals")->child; total; total = total->next)
        g_string_append_printf(text, "%s%s: median error %.1f%%, 90th percentile %.1f%%, over %s\n",
                               text_at(total, "family"),
                               !says_fitted                                    ? ""
                               : cJSON_IsTrue(rs_json_member(total, "fitted")) ? ", fitted"
                                                                               : ", not fitted",
                               percent_at(total, "median_error"), percent_at(total, "p90_error"),
                               rs_format_count(rs_json_member(total, "points")->valueint, "point").text);
    for (const cJSON *reason = rs_json_member(scores, "left_out")->child; reason; reason = reason->next)
        g_string_append_printf(text, "left out: %s: %s\n", reason->string, reason->valuestring);
}

char *rs_scores_text(const cJSON *scores) {
    GString *text = g_string_new(NULL);
    append_series(text, rs_json_member(scores, "series"), true);
    g_string_append_c(text, '\n');
    append_totals(text, scores, true);
    return g_string_free(text, FALSE);
}

static rs_label value_label(const cJSON *value) {
    if (cJSON_IsArray(value)) return rs_format_count(cJSON_GetArraySize(value), "item");
    g_autofree char *printed = rs_json_print_line(value);
    return rs_label_printf("%s", cJSON_IsString(value) ? value->valuestring
                                 : cJSON_IsNull(value) ? "implied"
                                                       : g_strchomp(printed));
}

static void append_wrapped(GString *text, const cJSON *words) {
    enum { WIDTH = 100 };
    size_t line_start = text->len;
    for (const cJSON *word = words->child; word; word = word->next) {
        if (text->len - line_start + strlen(word->valuestring) > WIDTH) line_start = g_string_append_c(text, '\n')->len;
        g_string_append_printf(text, "%s%s%s", text->len == line_start ? "  " : " ", word->valuestring,
                               word->next ? "," : "\n");
    }
}

char *rs_calibration_text(const cJSON *account) {
    const cJSON *changes = rs_json_member(account, "changes"), *residual = rs_json_member(account, "residual");
    GString *text = g_string_new(NULL);
    int width = widest(changes, NULL, 5);
    g_string_append_printf(text, "%-*s %14s %14s  %s\n", width, "value", text_at(account, "base"), "now", "source");
    for (const cJSON *change = changes->child; change; change = change->next)
        g_string_append_printf(text, "%-*s %14s %14s  %s\n", width, change->string,
                               value_label(rs_json_member(change, "was")).text,
                               value_label(rs_json_member(change, "value")).text, text_at(change, "source"));
    if (rs_json_member(account, "undetermined")->child) {
        g_string_append(
            text,
            "\nThe data does not depend on these, or cannot tell them from the above, so they stay as they were:\n");
        append_wrapped(text, rs_json_member(account, "undetermined"));
    }
    if (rs_json_member(residual, "series")->child) {
        g_string_append(text, "\nThe error that remains:\n");
        append_series(text, rs_json_member(residual, "series"), false);
        append_totals(text, residual, false);
    }
    return g_string_free(text, FALSE);
}

static bool was_measured(const cJSON *all, const rs_choice *choice) {
    const char *family = choice->api == RS_API_MPI ? "mpi" : choice->api == RS_API_NCCL ? "nccl" : "";
    for (const cJSON *series = all->child; series; series = series->next)
        if (strcmp(text_at(series, "family"), family) == 0 &&
            strcmp(text_at(series, "collective"), rs_collective_names[choice->kind]) == 0)
            return true;
    return false;
}

static rs_label size_label(const cJSON *point) {
    return rs_format_size(g_ascii_strtoull(text_at(point, "bytes"), NULL, 10));
}

char *rs_measured_text(const cJSON *account, const rs_run_result *run) {
    const cJSON *all = rs_json_find(account, "residual.series"), *kernel = NULL;
    GString *text = g_string_new(NULL);
    bool between_nodes = false;
    for (const cJSON *series = all->child; series; series = series->next) {
        const cJSON *first = rs_json_member(series, "points")->child;
        between_nodes |= rs_json_member(series, "nodes")->valueint > 1;
        g_string_append_printf(text, "ranksim: measured by the %s, %s", text_at(series, "id"), size_label(first).text);
        if (first->next) g_string_append_printf(text, " to %s", size_label(first->prev).text);
        g_string_append_printf(text, " on %dx%d ranks; fitted within %.0f%%\n",
                               rs_json_member(series, "nodes")->valueint,
                               rs_json_member(series, "ranks_per_node")->valueint, percent_at(series, "median_error"));
    }
    cJSON_ArrayForEach(kernel,
                       rs_json_member(rs_json_member(rs_json_member(account, "changes"), "cuda.kernels"), "value"))
        g_string_append_printf(text, "ranksim: measured kernel: %s, %s\n", text_at(kernel, "name"),
                               text_at(kernel, "time"));
    g_string_append_printf(text, "ranksim: not measured, and so as in %s: ", text_at(account, "base"));
    for (guint i = 0; i < run->choices->len; i++) {
        const rs_choice *choice = &g_array_index(run->choices, rs_choice, i);
        rs_label name = rs_label_printf("%s's %s, ", run->titles[choice->api], rs_collective_names[choice->kind]);
        if (!was_measured(all, choice) && !strstr(text->str, name.text)) g_string_append(text, name.text);
    }
    g_string_append(text, between_nodes || run->nodes == 1 ? "the CPU's compute\n"
                                                           : "the CPU's compute, the network between nodes\n");
    return g_string_free(text, FALSE);
}
