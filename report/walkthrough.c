/* What `ranksim explain` prints. */
#include "report/report.h"
#include "report/table.h"

static const char *cell_text(const cJSON *cell) {
    return cJSON_IsNull(cell) ? "." : rs_json_text(cell, "text");
}

static void add_cells(rs_table *table, const cJSON *row) {
    for (const cJSON *cell = row->child; cell; cell = cell->next) rs_table_add_cell(table, "%s", cell_text(cell));
}

static void append_before_and_after(GString *text, const cJSON *json) {
    g_auto(rs_table) table = rs_table_new();
    const cJSON *before = rs_json_member(json, "before")->child, *after = rs_json_member(json, "after")->child;
    int columns = cJSON_GetArraySize(before);
    rs_table_add_row(&table);
    for (int i = 0; i <= columns + 2; i++)
        rs_table_add_cell(&table, "%s", i == 1 ? "before" : i > columns + 1 ? "after" : "");
    for (int rank = 0; before; before = before->next, after = after->next, rank++) {
        rs_table_add_row(&table);
        rs_table_add_cell(&table, "rank %d", rank);
        add_cells(&table, before);
        rs_table_add_cell(&table, "->");
        add_cells(&table, after);
    }
    rs_table_append(&table, text);
}

/* As "adds d2 from rank 3". */
static void add_arrivals(rs_table *table, const cJSON *algorithm, const cJSON *sends, const cJSON *before, int row) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (const cJSON *send = sends->child; send; send = send->next) {
        int from = (int)rs_json_number(send, "from");
        const cJSON *columns = rs_json_member(send, "columns");
        if ((int)rs_json_number(send, "to") != row) continue;
        g_string_append_printf(text, "%s%s", text->len ? "; " : "<- ",
                               cJSON_IsTrue(rs_json_member(send, "combines")) ? "adds" : "gets");
        for (const cJSON *column = columns->child; column; column = column->next)
            g_string_append_printf(text, "%s %s", column == columns->child ? "" : ",",
                                   cell_text(cJSON_GetArrayItem(cJSON_GetArrayItem(before, from), column->valueint)));
        const char *name = cJSON_GetArrayItem(rs_json_member(algorithm, "rows"), from)->valuestring;
        g_string_append_printf(text, "%s from %s", columns->child ? "" : " nothing",
                               g_str_has_prefix(name, "node") ? rs_label_printf("rank %d", from).text : name);
    }
    rs_table_add_cell(table, "%s", text->str);
}

static void add_board(rs_table *table, const cJSON *algorithm, const cJSON *data, const cJSON *sends,
                      const cJSON *before) {
    const cJSON *name = rs_json_member(algorithm, "rows")->child, *cells = data->child;
    for (int row = 0; name; name = name->next, cells = cells->next, row++) {
        rs_table_add_row(table);
        rs_table_add_cell(table, "  %s", name->valuestring);
        add_cells(table, cells);
        if (sends) add_arrivals(table, algorithm, sends, before, row);
    }
}

static void append_steps(GString *text, const cJSON *algorithm) {
    g_auto(rs_table) table = rs_table_new();
    const cJSON *before = rs_json_member(algorithm, "start");
    g_string_append_printf(text, "\n%s (%s): %s\n%s\n\n", rs_json_text(algorithm, "name"),
                           rs_json_text(algorithm, "library"), rs_json_text(algorithm, "idea"),
                           rs_json_text(algorithm, "note"));
    rs_table_add_row(&table);
    rs_table_add_cell(&table, "start");
    add_board(&table, algorithm, before, NULL, NULL);
    int number = 0;
    for (const cJSON *step = rs_json_member(algorithm, "steps")->child; step; step = step->next) {
        rs_table_add_row(&table);
        rs_table_add_cell(&table, "step %d", ++number);
        add_board(&table, algorithm, rs_json_member(step, "data"), rs_json_member(step, "sends"), before);
        before = rs_json_member(step, "data");
    }
    rs_table_append(&table, text);
    g_string_append_printf(text, "\ncost in general   %s\nin these steps    %s\n",
                           rs_json_text(algorithm, "cost.formula"), rs_json_text(algorithm, "counted.formula"));
}

static void append_algorithms(GString *text, const cJSON *algorithms) {
    g_auto(rs_table) table = rs_table_new();
    for (const cJSON *each = algorithms->child; each; each = each->next) {
        rs_table_add_row(&table);
        rs_table_add_cell(&table, "  %s", rs_json_text(each, "name"));
        rs_table_add_cell(&table, "%s", rs_json_text(each, "library"));
        rs_table_add_cell(&table, " %s", rs_json_text(each, "cost.formula"));
    }
    rs_table_append(&table, g_string_append(text, "\nAdd --algorithm NAME to see one of these step by step:\n"));
}

char *rs_walkthrough_text(const cJSON *walkthrough) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s\n%s\n\n", rs_json_text(walkthrough, "collective"),
                    rs_json_text(walkthrough, "meaning"), rs_json_text(walkthrough, "notation"));
    append_before_and_after(text, walkthrough);
    if (rs_json_member(walkthrough, "algorithm"))
        append_steps(text, rs_json_member(walkthrough, "algorithm"));
    else
        append_algorithms(text, rs_json_member(walkthrough, "algorithms"));
    g_string_append_printf(text, "\n%s\n", rs_json_text(walkthrough, "symbols"));
    return g_string_free(text, FALSE);
}
