/* Two results side by side. */
#include "report/common.h"
#include "report/table.h"

static void add_times(rs_table *table, const cJSON *times) {
    double a = times->child->valuedouble, b = times->child->next->valuedouble;
    rs_table_add_cell(table, "%.3f", a);
    rs_table_add_cell(table, "%.3f", b);
    rs_table_add_cell(table, "%+.3f", b - a);
}

static bool has_change(const cJSON *pair, const cJSON *change) {
    const cJSON *each = rs_json_member(pair, "changes")->child;
    while (each && !cJSON_Compare(each, change, true)) each = each->next;
    return each != NULL;
}

/* Those that all the pairs have. */
static void append_changes(GString *text, const cJSON *comparison) {
    g_auto(rs_table) table = rs_table_new();
    const cJSON *files = rs_json_member(comparison, "files")->child, *pairs = rs_json_member(comparison, "pairs");
    rs_table_add_row_of(&table, (const char *[]){"", "A", "B", NULL});
    rs_table_add_row_of(&table, (const char *[]){"file", files->valuestring, files->next->valuestring, NULL});
    for (const cJSON *change = rs_json_member(pairs->child, "changes")->child; change; change = change->next) {
        const cJSON *pair = pairs->child;
        while (pair && has_change(pair, change)) pair = pair->next;
        if (!pair)
            rs_table_add_row_of(&table, (const char *[]){rs_json_text(change, "what"), rs_json_text(change, "a"),
                                                         rs_json_text(change, "b"), NULL});
    }
    rs_table_append(&table, text);
    g_string_append_c(text, '\n');
}

static void append_pair(GString *text, const cJSON *pair) {
    g_auto(rs_table) table = rs_table_new();
    rs_table_add_row_of(&table, (const char *[]){"critical path", "A (us)", "B (us)", "change", NULL});
    for (const cJSON *cause = rs_json_member(pair, "critical_path_us")->child; cause; cause = cause->next) {
        rs_table_add_row_of(&table, (const char *[]){cause->string, NULL});
        add_times(&table, cause);
    }
    rs_table_add_row_of(&table, (const char *[]){"total", NULL});
    add_times(&table, rs_json_member(pair, "time_us"));
    rs_table_append(&table, text);
    rs_append_plainly(g_string_append_c(text, '\n'), rs_json_text(pair, "verdict"));
    g_string_append_printf(
        text,
        cJSON_IsTrue(rs_json_member(pair, "within_error"))
            ? "\nthe difference is within the model's error of %.0f%%: a real machine may rank them either way\n"
            : "\nthe difference is larger than the model's error of %.0f%%\n",
        100 * rs_json_number(pair, "model_error"));
}

static void append_pairs(GString *text, const cJSON *pairs) {
    g_auto(rs_table) table = rs_table_new();
    rs_table_add_row_of(&table, (const char *[]){"nodes", "size", "A (us)", "B (us)", "change", "", NULL});
    for (const cJSON *pair = pairs->child; pair; pair = pair->next) {
        rs_table_add_row(&table);
        rs_table_add_cell(&table, "%.0f", rs_json_number(pair, "nodes"));
        rs_table_add_cell(&table, "%s", rs_format_size((uint64_t)rs_json_number(pair, "bytes")).text);
        add_times(&table, rs_json_member(pair, "time_us"));
        if (cJSON_IsTrue(rs_json_member(pair, "within_error")))
            rs_table_add_cell(&table, "within the model's error of %.0f%%", 100 * rs_json_number(pair, "model_error"));
        else
            rs_table_add_cell(&table, "%s", rs_json_text(pair, "verdict"));
    }
    rs_table_append(&table, text);
}

char *rs_comparison_text(const cJSON *comparison) {
    GString *text = g_string_new(NULL);
    const cJSON *pairs = rs_json_member(comparison, "pairs");
    int unpaired = (int)rs_json_number(comparison, "unpaired_rows");
    append_changes(text, comparison);
    if (pairs->child->next || unpaired > 0)
        append_pairs(text, pairs);
    else
        append_pair(text, pairs->child);
    if (unpaired > 0) g_string_append_printf(text, "\n%s had no partner\n", rs_format_count(unpaired, "row").text);
    return g_string_free(text, FALSE);
}
