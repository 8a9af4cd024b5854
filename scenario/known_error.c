/* What a platform's measurements say of a result's error, and where the question goes beyond them. */
#include "scenario/setup.h"
#include "text/input.h"

static bool says(const cJSON *text, const char *word) {
    return rs_find_word(text->valuestring, (const char *const[]){word, NULL}) == 0;
}

static const cJSON *find_entry(const rs_document *document, const char *library, bool device_buffers) {
    const cJSON *entry = rs_document_value(document, "accuracy")->child;
    while (entry && !(says(rs_json_member(entry, "library"), library) &&
                      says(rs_json_member(entry, "buffers"), device_buffers ? "device" : "host")))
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

rs_known_error rs_known_error_of(const rs_document *document, const char *library, bool device_buffers, int nodes,
                                 rs_collective_kind kind) {
    const cJSON *entry = find_entry(document, library, device_buffers);
    rs_known_error known = {.beyond = g_ptr_array_new_with_free_func(g_free)};
    if (!entry) return known;
    known.points = rs_json_member(entry, "points")->valueint;
    known.most_nodes = rs_json_member(entry, "most_nodes")->valueint;
    known.median = rs_json_member(entry, "median_error")->valuedouble;
    known.p90 = rs_json_member(entry, "p90_error")->valuedouble;

    if (nodes > known.most_nodes) g_ptr_array_add(known.beyond, g_strdup_printf("%d nodes", nodes));
    const cJSON *measured = rs_json_member(entry, "collectives")->child;
    const char *name = rs_collective_names[kind];
    while (name && measured && !says(measured, name)) measured = measured->next;
    if (name && !measured) g_ptr_array_add(known.beyond, g_strdup(name));
    add_changes(document, known.beyond);
    return known;
}
