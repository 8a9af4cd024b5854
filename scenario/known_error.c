#include "scenario/predict.h"
#include "text/input.h"

static bool says(const cJSON *text, const char *word) {
    return rs_find_word(text->valuestring, (const char *const[]){word, NULL}) == 0;
}

static const cJSON *find_entry(const rs_document *document, const rs_predictions *predictions) {
    const cJSON *entry = rs_document_value(document, "accuracy")->child;
    while (entry && !(says(rs_json_member(entry, "library"), predictions->conditions.library) &&
                      says(rs_json_member(entry, "buffers"), predictions->device_buffers ? "device" : "host")))
        entry = entry->next;
    return entry;
}

/* The shape of the network comes first, as it is what the measurements can vouch for least. */
static void add_changes(const rs_document *document, GPtrArray *beyond) {
    enum { MOST_NAMED = 3 };
    g_autoptr(GPtrArray) changed = rs_document_changes_after(document, "accuracy");
    g_autoptr(GString) text = g_string_new("changes to ");
    guint named = 0;
    for (int of_network = 1; of_network >= 0; of_network--)
        for (guint i = 0; i < changed->len && named < MOST_NAMED; i++)
            if (g_str_has_prefix(changed->pdata[i], "network.") == of_network)
                g_string_append_printf(text, "%s%s", named++ ? ", " : "", (char *)changed->pdata[i]);
    if (changed->len > named) g_string_append_printf(text, " and %u more", changed->len - named);
    if (named > 0) g_ptr_array_add(beyond, g_strdup(text->str));
}

rs_known_error rs_known_error_of(const rs_document *document, const rs_predictions *predictions) {
    const cJSON *entry = find_entry(document, predictions);
    rs_known_error known = {.beyond = g_ptr_array_new_with_free_func(g_free)};
    if (!entry) return known;
    known.points = rs_json_member(entry, "points")->valueint;
    known.most_nodes = rs_json_member(entry, "most_nodes")->valueint;
    known.median = rs_json_member(entry, "median_error")->valuedouble;
    known.p90 = rs_json_member(entry, "p90_error")->valuedouble;

    int nodes = 0;
    for (guint i = 0; i < predictions->rows->len; i++)
        nodes = MAX(nodes, g_array_index(predictions->rows, rs_prediction, i).nodes);
    if (nodes > known.most_nodes) g_ptr_array_add(known.beyond, g_strdup_printf("%d nodes", nodes));
    const cJSON *measured = rs_json_member(entry, "collectives")->child;
    while (measured && !says(measured, rs_collective_names[predictions->kind])) measured = measured->next;
    if (!measured) g_ptr_array_add(known.beyond, g_strdup(rs_collective_names[predictions->kind]));
    if (predictions->group_stride) g_ptr_array_add(known.beyond, g_strdup("groups that run at once"));
    add_changes(document, known.beyond);
    return known;
}
