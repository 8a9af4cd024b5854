/* A row for each cell of a grid: that of its median seed, with the worst time beside it. */
#include "scenario/sweep/sweep.h"
#include "text/units.h"

#include <math.h>

static double time_of(const cJSON *outcome) {
    return rs_json_member(outcome, "error") ? INFINITY : rs_json_number(outcome, "time_us");
}

static int by_time(const void *first, const void *second, void *outcomes) {
    double a = time_of(((cJSON **)outcomes)[*(const int *)first]),
           b = time_of(((cJSON **)outcomes)[*(const int *)second]);
    return (a > b) - (a < b);
}

/* If any seed fails, the row does. */
static void fill_row(const rs_grid *grid, int cell, cJSON **outcomes, cJSON *row) {
    for (guint i = 0; i < grid->axes->len; i++) {
        const rs_axis *axis = &g_array_index(grid->axes, rs_axis, i);
        if (axis->is_number)
            cJSON_AddRawToObject(row, axis->key, rs_grid_value(grid, cell, i));
        else
            rs_add_user_text(row, axis->key, rs_grid_value(grid, cell, i));
    }
    g_autoptr(GArray) seeds = g_array_new(FALSE, FALSE, sizeof(int));
    for (int seed = 0; seed < MAX(grid->seeds, 1); seed++) g_array_append_val(seeds, seed);
    g_array_sort_with_data(seeds, by_time, outcomes);
    int worst = g_array_index(seeds, int, seeds->len - 1), median = g_array_index(seeds, int, (seeds->len - 1) / 2);
    bool failed = isinf(time_of(outcomes[worst]));
    for (const cJSON *value = outcomes[failed ? worst : median]->child; value; value = value->next)
        if (!cJSON_GetObjectItemCaseSensitive(row, value->string))
            cJSON_AddItemToObject(row, value->string, cJSON_Duplicate(value, true));
    if (grid->seeds && !failed) cJSON_AddNumberToObject(row, "worst_us", time_of(outcomes[worst]));
    if (grid->seeds) cJSON_AddNumberToObject(row, "worst_seed", worst);
}

static char *verdict_of(const cJSON *rows) {
    double least = INFINITY, most = 0;
    int failed = 0, all = 0;
    for (const cJSON *row = rows->child; row; row = row->next, all++) {
        failed += isinf(time_of(row)) != 0;
        least = fmin(least, time_of(row));
        most = isinf(time_of(row)) ? most : fmax(most, time_of(row));
    }
    if (failed == all) return g_strdup("all failed");
    return g_strdup_printf("%s, from %s to %s%s", rs_format_count(all - failed, "result").text,
                           rs_format_duration(llround(least * 1e6)).text, rs_format_duration(llround(most * 1e6)).text,
                           failed ? rs_label_printf("; %d failed", failed).text : "");
}

cJSON *rs_sweep_json(const rs_grid *grid, const GPtrArray *outcomes) {
    cJSON *json = cJSON_CreateObject(), *command = cJSON_AddArrayToObject(json, "command");
    for (guint i = 0; i < grid->command->len; i++)
        cJSON_AddItemToArray(command, rs_json_user_text(grid->command->pdata[i]));
    cJSON *axes = cJSON_AddArrayToObject(json, "axes");
    for (guint i = 0; i < grid->axes->len; i++)
        cJSON_AddItemToArray(axes, rs_json_user_text(g_array_index(grid->axes, rs_axis, i).key));
    int seeds = MAX(grid->seeds, 1);
    cJSON_AddNumberToObject(json, "seeds", seeds);
    cJSON *rows = cJSON_AddArrayToObject(json, "results");
    for (int cell = 0; cell < rs_grid_cells(grid); cell++)
        fill_row(grid, cell, (cJSON **)outcomes->pdata + (ptrdiff_t)cell * seeds, rs_json_append_object(rows));
    g_autofree char *verdict = verdict_of(rows);
    cJSON_AddStringToObject(json, "verdict", verdict);
    return json;
}
