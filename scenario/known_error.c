#include "scenario/known_error.h"

#include "platforms/schema.h"
#include "text/input.h"

#include <math.h>
#include <string.h>

/* nccl-tests rounds a size down until it divides among the ranks. */
static const double size_tolerance = 0.001;

/* Benchmarks multiply the size by at most this from step to step. A wider gap is a hole in the series. */
static const double widest_step = 8;

static void list_values(const cJSON *object, const char *prefix, GPtrArray *values) {
    static const char *const others[] = {"$schema", "format",  "description", "written_by",
                                         "nodes",   "sources", "accuracy",    NULL};
    for (const cJSON *item = object->child; item; item = item->next) {
        g_autofree char *path = g_strconcat(prefix, item->string, NULL), *inner = g_strconcat(path, ".", NULL);
        if (g_strv_contains(others, path) || cJSON_Compare(item, rs_json_member(rs_schema_rule(path), "default"), true))
            continue;
        g_autofree char *value = cJSON_IsObject(item) ? NULL : rs_json_print_line(item);
        if (value)
            g_ptr_array_add(values, g_strconcat(path, "=", value, NULL));
        else
            list_values(item, inner, values);
    }
}

static int compare_texts(const void *first, const void *second) {
    return strcmp(*(char *const *)first, *(char *const *)second);
}

rs_label rs_values_digest(const rs_document *document) {
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    list_values(rs_document_json(document), "", values);
    g_ptr_array_sort(values, compare_texts);
    for (guint i = 0; i < values->len; i++) g_checksum_update(sum, values->pdata[i], -1);
    return rs_label_printf("%.12s", g_checksum_get_string(sum));
}

static bool says(const cJSON *object, const char *key, const char *word) {
    return rs_find_word(rs_json_text(object, key), (const char *const[]){word, NULL}) == 0;
}

static const cJSON *find_entry(const rs_document *document, const rs_library *library, bool device_buffers) {
    const cJSON *entry = rs_document_value(document, "accuracy")->child;
    while (entry &&
           !(says(entry, "library", library->name) && says(entry, "buffers", device_buffers ? "device" : "host")))
        entry = entry->next;
    return entry;
}

/* It takes over @p reason, and keeps the first that it is given. */
static void go_beyond(rs_known_error *known, const char *what, char *reason) {
    g_ptr_array_add(known->beyond, g_strdup(what));
    if (known->reason)
        g_free(reason);
    else
        known->reason = reason;
}

/* The network's values come first, since the measurements can vouch for them least. NULL if there are none. */
static char *list_changes(const rs_document *document) {
    enum { MOST_NAMED = 3 };
    g_autoptr(GPtrArray) changed = rs_document_changes_after(document, "accuracy");
    GString *text = g_string_new("changes to ");
    guint named = 0;
    for (int of_network = 1; of_network >= 0; of_network--)
        for (guint i = 0; i < changed->len && named < MOST_NAMED; i++)
            if (g_str_has_prefix(changed->pdata[i], "network.") == of_network)
                g_string_append_printf(text, "%s%s", named++ ? ", " : "", (char *)changed->pdata[i]);
    if (changed->len > named) g_string_append_printf(text, " and %u more", changed->len - named);
    return g_string_free(text, named == 0);
}

static int compare_ints(const void *first, const void *second) {
    return *(const int *)first - *(const int *)second;
}

/* Keep the series whose @p key is @p wanted. If none is left, @return the values that they had, as "1, 2 or 8". */
static char *keep_count(GPtrArray *series, const char *key, int wanted) {
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = series->len; i-- > 0;) {
        int count = (int)rs_json_number(series->pdata[i], key);
        g_array_append_val(counts, count);
        if (count != wanted) g_ptr_array_remove_index(series, i);
    }
    if (series->len > 0) return NULL;
    g_array_sort(counts, compare_ints);
    GString *list = g_string_new(NULL);
    const int *sorted = (const int *)counts->data, largest = sorted[counts->len - 1];
    for (guint i = 0; i < counts->len; i++)
        if (i == 0 || sorted[i] != sorted[i - 1])
            g_string_append_printf(list, "%s%d", i == 0 ? "" : sorted[i] == largest ? " or " : ", ", sorted[i]);
    return g_string_free(list, FALSE);
}

static void keep_shape(GPtrArray *series, const rs_prediction *row, rs_known_error *known) {
    const char *name = rs_collective_names[row->choice.kind];
    rs_label nodes = rs_format_count(row->nodes, "node");
    for (guint i = series->len; i-- > 0;)
        if (!says(series->pdata[i], "collective", name)) g_ptr_array_remove_index(series, i);
    if (series->len == 0) {
        go_beyond(known, name, g_strdup_printf("the platform has no measurement of %s", name));
        return;
    }
    g_autofree char *other_nodes = keep_count(series, "nodes", row->nodes),
                    *other_ranks = other_nodes ? NULL : keep_count(series, "ranks_per_node", row->ranks_per_node);
    if (other_nodes)
        go_beyond(known, nodes.text,
                  g_strdup_printf("%s was measured only on %s node%s", name, other_nodes,
                                  strcmp(other_nodes, "1") == 0 ? "" : "s"));
    if (other_ranks)
        go_beyond(
            known, rs_label_printf("%s a node", rs_format_count(row->ranks_per_node, "rank").text).text,
            g_strdup_printf("on %s, %s was measured only with --ranks-per-node %s", nodes.text, name, other_ranks));
}

static bool has_same_options(const cJSON *series, const rs_case *asked) {
    return (rs_json_member(series, "forced") != NULL) == asked->is_forced &&
           (cJSON_IsTrue(rs_json_member(series, "rough")) != 0) == asked->is_rough;
}

static char *list_options(const cJSON *series) {
    GString *options =
        g_string_new(rs_json_member(series, "forced") ? "--algorithm " : "the library's own choice of algorithm");
    g_string_append(options, rs_json_text(series, "forced"));
    if (cJSON_IsTrue(rs_json_member(series, "rough"))) g_string_append(options, " --rough");
    const cJSON *setting = NULL;
    cJSON_ArrayForEach(setting, rs_json_member(series, "settings"))
        g_string_append_printf(options, " --set %s", setting->valuestring);
    return g_string_free(options, FALSE);
}

static void keep_conditions(GPtrArray *series, const rs_document *document, const rs_case *asked,
                            rs_known_error *known) {
    const cJSON *nearest = series->pdata[0];
    for (guint i = series->len; i-- > 0;) {
        const cJSON *each = series->pdata[i];
        if (has_same_options(each, asked)) nearest = each;
        if (!has_same_options(each, asked) || strcmp(rs_json_text(each, "values"), asked->values) != 0)
            g_ptr_array_remove_index(series, i);
    }
    if (series->len > 0) return;
    g_autofree char *changes = list_changes(document), *options = list_options(nearest);
    if (has_same_options(nearest, asked) && changes)
        go_beyond(known, changes, g_strdup_printf("the platform was measured without the %s", changes));
    else if (has_same_options(nearest, asked) && !rs_json_member(nearest, "settings"))
        go_beyond(known, "changes to the platform", g_strdup("the platform's values were changed after it was fitted"));
    else
        go_beyond(known,
                  asked->is_rough    ? "--rough"
                  : asked->is_forced ? "a forced algorithm or other settings"
                                     : "the library's default settings",
                  g_strdup_printf("on %s, %s was measured only with %s",
                                  rs_format_count(asked->row->nodes, "node").text,
                                  rs_collective_names[asked->row->choice.kind], options));
}

/* One measured size of a series. */
typedef struct sample {
    double bytes;
    const char *algorithm;
    const cJSON *error;
} sample;

static void add_point(rs_known_error *known, const sample *measured, int nodes) {
    g_array_append_vals(
        known->points,
        &(rs_measured_point){.identity = measured->error, .nodes = nodes, .error = fabs(measured->error->valuedouble)},
        1);
}

/* Of each series, the points at the row's size, or else the two on either side of it. */
static void add_points(const cJSON *series, const rs_prediction *row, const char *algorithm, rs_known_error *known) {
    const cJSON *bytes = rs_json_member(series, "bytes")->child, *name = rs_json_member(series, "algorithms")->child,
                *error = rs_json_member(series, "errors")->child;
    sample below = {.bytes = -1}, above = {.bytes = INFINITY};
    double size = (double)row->bytes;
    bool was_measured = false;
    for (; bytes && name && error; bytes = bytes->next, name = name->next, error = error->next) {
        sample each = {.bytes = bytes->valuedouble, .algorithm = name->valuestring, .error = error};
        bool is_same = fabs(each.bytes - size) <= size_tolerance * size;
        was_measured |= is_same;
        if (is_same && strcmp(each.algorithm, algorithm) == 0) add_point(known, &each, row->nodes);
        if (each.bytes < size && each.bytes > below.bytes) below = each;
        if (each.bytes > size && each.bytes < above.bytes) above = each;
    }
    if (was_measured || !below.error || !above.error || above.bytes > widest_step * below.bytes ||
        strcmp(below.algorithm, algorithm) != 0 || strcmp(above.algorithm, algorithm) != 0)
        return;
    add_point(known, &below, row->nodes);
    add_point(known, &above, row->nodes);
}

static void find_points(const GPtrArray *series, const rs_prediction *row, rs_known_error *known) {
    rs_label algorithm = rs_label_printf("%s%s%s", row->choice.algorithm, row->choice.protocol ? "/" : "",
                                         row->choice.protocol ? row->choice.protocol : "");
    for (guint i = 0; i < series->len; i++) add_points(series->pdata[i], row, algorithm.text, known);
    if (known->points->len > 0) return;
    g_autofree char *what = g_strdup_printf("%s by %s", rs_format_size(row->bytes).text, algorithm.text);
    go_beyond(known, what,
              g_strdup_printf("on %s, %s by %s was not measured at such a size",
                              rs_format_count(row->nodes, "node").text, rs_collective_names[row->choice.kind],
                              algorithm.text));
}

static void check_entry(const cJSON *entry, const rs_case *asked, rs_known_error *known) {
    if (!entry)
        known->reason = g_strdup_printf("the platform was not fitted to %s with %s buffers", asked->library->title,
                                        asked->device_buffers ? "device" : "host");
    else if (!rs_json_member(entry, "series") || strcmp(rs_json_text(entry, "version"), RS_VERSION) != 0)
        go_beyond(known, "this version of ranksim",
                  g_strdup("the platform was fitted by another version of ranksim; calibrate it again"));
}

rs_known_error rs_known_error_of_case(const rs_document *document, const rs_case *asked) {
    const cJSON *entry = find_entry(document, asked->library, asked->device_buffers);
    rs_known_error known = rs_known_error_new();
    known.is_fitted = entry != NULL;
    check_entry(entry, asked, &known);
    if (known.reason) return known;
    g_autoptr(GPtrArray) series = g_ptr_array_new();
    for (cJSON *each = rs_json_member(entry, "series")->child; each; each = each->next) g_ptr_array_add(series, each);
    if (asked->row->group_size < asked->row->ranks)
        go_beyond(&known, "groups that run at once", g_strdup("only one group at a time was measured"));
    if (asked->map_by && g_ascii_strcasecmp(asked->map_by, "slot") != 0)
        go_beyond(&known, "another placement", g_strdup("only the default placement was measured"));
    if (asked->has_other_engine)
        go_beyond(&known, "another engine", g_strdup("the errors are those of the native engine"));
    keep_shape(series, asked->row, &known);
    if (series->len > 0) keep_conditions(series, document, asked, &known);
    if (!known.reason) find_points(series, asked->row, &known);
    return known;
}

rs_known_error rs_known_error_of_program(const rs_document *document, const rs_library *library) {
    rs_known_error known = rs_known_error_new();
    known.is_fitted = find_entry(document, library, library->on_gpus) != NULL;
    go_beyond(&known, "a whole program", g_strdup("the measurements are of single collectives, without compute"));
    return known;
}
