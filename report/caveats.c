/* Caveats and known errors, as lines of a summary and as JSON. */
#include "report/common.h"

#include <math.h>
#include <string.h>

void rs_append_caveats(GString *text, rs_style style, const GArray *caveats, unsigned left_out) {
    for (guint i = 0; i < caveats->len; i++) {
        const rs_caveat *caveat = &g_array_index(caveats, rs_caveat, i);
        const rs_caveat_rule *rule = &rs_caveat_rules[caveat->kind];
        if (rule->is_urgent || left_out >> caveat->kind & 1) continue;
        if (style == RS_SIGNED)
            g_string_append(text, strcmp(rule->heading, "warning") == 0 ? "\nranksim: warning: " : "\nranksim: ");
        else
            rs_begin_line(text, style, rule->heading);
        g_string_append(text, caveat->text);
    }
}

char *rs_urgent_caveats_text(const GArray *caveats) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < caveats->len; i++) {
        const rs_caveat *caveat = &g_array_index(caveats, rs_caveat, i);
        if (rs_caveat_rules[caveat->kind].is_urgent)
            g_string_append_printf(text, "ranksim: warning: %s\n", caveat->text);
    }
    return g_string_free(text, FALSE);
}

char *rs_caveat_labels(const GArray *caveats, unsigned kinds) {
    GString *labels = g_string_new(NULL);
    for (rs_caveat_kind kind = 0; kind < RS_CAVEAT_KINDS; kind++)
        if (kinds >> kind & 1 && rs_has_caveat(caveats, kind))
            g_string_append_printf(labels, "%s%s", labels->len ? ", " : "", rs_caveat_rules[kind].label);
    return g_string_free(labels, FALSE);
}

char *rs_verdict_limits(const GArray *caveats) {
    unsigned kinds = 0;
    for (rs_caveat_kind kind = 0; kind < RS_CAVEAT_KINDS; kind++)
        kinds |= (unsigned)rs_caveat_rules[kind].limits_verdict << kind;
    g_autofree char *labels = rs_caveat_labels(caveats, kinds);
    return *labels ? g_strconcat(" (", labels, ")", NULL) : g_strdup("");
}

char *rs_figure_footnote(const cJSON *results) {
    g_autoptr(GArray) caveats = rs_caveats_of_json(results);
    bool some_measured = false;
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, rs_json_member(results, "results")) some_measured |=
        rs_json_number(row, "known_error.points") > 0;
    g_autofree char *labels = rs_caveat_labels(caveats, ~((unsigned)some_measured << RS_CAVEAT_NOT_MEASURED));
    if (!some_measured || !rs_has_caveat(caveats, RS_CAVEAT_NOT_MEASURED)) return g_steal_pointer(&labels);
    return g_strconcat(labels, *labels ? ", " : "", "error known for only some of these cases", NULL);
}

static void add_share(cJSON *object, const char *key, const rs_known_error *known, double share) {
    double error = round(rs_known_error_quantile(known, share) * 1e6) / 1e6;
    cJSON_AddItemToObject(object, key, known->points->len ? cJSON_CreateNumber(error) : cJSON_CreateNull());
}

void rs_add_known_error(cJSON *object, const rs_known_error *known) {
    if (!known->is_fitted) {
        cJSON_AddNullToObject(object, "known_error");
        return;
    }
    cJSON *json = cJSON_AddObjectToObject(object, "known_error");
    int most_nodes = 0;
    for (guint i = 0; i < known->points->len; i++)
        most_nodes = MAX(most_nodes, g_array_index(known->points, rs_measured_point, i).nodes);
    add_share(json, "median", known, 0.5);
    add_share(json, "p90", known, 0.9);
    cJSON_AddNumberToObject(json, "points", known->points->len);
    cJSON_AddNumberToObject(json, "most_nodes", most_nodes);
    cJSON *beyond = cJSON_AddArrayToObject(json, "beyond");
    for (guint i = 0; i < known->beyond->len; i++)
        cJSON_AddItemToArray(beyond, rs_json_user_text(known->beyond->pdata[i]));
}

rs_label rs_error_label(double error) {
    return rs_label_printf(error < 0.00995 ? "%.1f%%" : "%.0f%%", 100 * error);
}
