/* Predictions as a table, and as JSON. */
#include "report/common.h"

/* In GB/s, as nccl-tests defines it: the whole buffer over the time. */
static double algorithm_bandwidth(const rs_prediction *row) {
    return row->path.end > 0 ? (double)row->total_bytes / (double)row->path.end * 1e3 : 0;
}

/* The rate that each rank's link would need if the algorithm were ideal; also from nccl-tests. */
static double bus_bandwidth(rs_collective_kind kind, const rs_prediction *row) {
    double others = (row->group_size - 1.0) / row->group_size;
    return algorithm_bandwidth(row) * (kind == RS_ALLREDUCE ? 2 * others : rs_collective_has_blocks(kind) ? others : 1);
}

static const char *buffers_name(const rs_predictions *all) {
    return all->device_buffers ? "device" : "host";
}

static void append_heading(GString *text, const rs_predictions *all) {
    g_string_append_printf(text, "%s on %s with %s, %s buffers\n", rs_collective_names[all->kind],
                           all->conditions.platform, all->conditions.library_title, buffers_name(all));
    if (all->kind != RS_BARRIER) g_string_append_printf(text, "size is %s\n", all->size_means);
    if (all->group_stride)
        g_string_append_printf(text, "all groups run at once, with a stride of %d; bandwidths are for one group\n",
                               all->group_stride);
    g_string_append_printf(text, "\n%7s %8s%s %10s %13s %12s %12s  %-18s  %s\n", "nodes", "ranks",
                           all->group_stride ? "    group" : "", "size", "time (us)", "algbw (GB/s)", "busbw (GB/s)",
                           "algorithm", "limited by");
}

static void append_known_error(GString *text, const rs_predictions *all) {
    const rs_known_error *known = &all->known_error;
    if (known->points == 0) {
        g_string_append_printf(text, "\nerror unknown: the platform was not fitted to %s with %s buffers\n",
                               all->conditions.library_title, buffers_name(all));
        return;
    }
    g_string_append_printf(text,
                           "\nknown error: median %.0f%%, 90th percentile %.0f%%, in the %d measurements on up to %s "
                           "that it was fitted to\n",
                           100 * known->median, 100 * known->p90, known->points,
                           rs_format_count(known->most_nodes, "node").text);
    for (guint i = 0; i < known->beyond->len; i++)
        g_string_append_printf(text, "%s%s%s", i ? "" : "beyond what was validated: ", (char *)known->beyond->pdata[i],
                               i + 1 < known->beyond->len ? "; " : "\n");
}

char *rs_predictions_text(const rs_predictions *predictions) {
    GString *text = g_string_new(NULL);
    append_heading(text, predictions);
    for (guint i = 0; i < predictions->rows->len; i++) {
        const rs_prediction *row = &g_array_index(predictions->rows, rs_prediction, i);
        g_string_append_printf(text, "%7d %8d", row->nodes, row->ranks);
        if (predictions->group_stride) g_string_append_printf(text, " %8d", row->group_size);
        g_string_append_printf(text, " %10s %13.2f %12.2f %12.2f  %-18s  ", rs_format_size(row->bytes).text,
                               rs_time_us(row->path.end), algorithm_bandwidth(row),
                               bus_bandwidth(predictions->kind, row), rs_choice_label(&row->choice).text);
        rs_append_causes(text, &row->path, &predictions->conditions, 2);
        g_string_append_c(text, '\n');
    }
    const rs_prediction *row = rs_explained_row(predictions);
    if (predictions->rows->len > 1)
        g_string_append_printf(rs_begin_line(text, RS_BELOW_TABLE, "for"), "%s on %s by %s",
                               rs_format_size(row->bytes).text, rs_format_count(row->nodes, "node").text,
                               rs_choice_label(&row->choice).text);
    rs_append_diagnosis(text, RS_BELOW_TABLE, row->diagnosis, &predictions->conditions);
    append_known_error(g_string_append_c(text, '\n'), predictions);
    return g_string_free(text, FALSE);
}

cJSON *rs_predictions_json(const rs_predictions *predictions) {
    cJSON *json = rs_conditions_json(&predictions->conditions);
    cJSON_AddStringToObject(json, "collective", rs_collective_names[predictions->kind]);
    cJSON_AddStringToObject(json, "buffers", buffers_name(predictions));
    cJSON_AddStringToObject(json, "size_means", predictions->size_means);
    rs_add_known_error(json, &predictions->known_error);
    cJSON_AddNumberToObject(json, "explained_row",
                            (double)(rs_explained_row(predictions) - (const rs_prediction *)predictions->rows->data));
    cJSON *results = cJSON_AddArrayToObject(json, "results");
    for (guint i = 0; i < predictions->rows->len; i++) {
        const rs_prediction *row = &g_array_index(predictions->rows, rs_prediction, i);
        cJSON *result = rs_json_append_object(results);
        cJSON_AddNumberToObject(result, "nodes", row->nodes);
        cJSON_AddNumberToObject(result, "ranks", row->ranks);
        cJSON_AddNumberToObject(result, "group_size", row->group_size);
        cJSON_AddNumberToObject(result, "group_stride", MAX(predictions->group_stride, 1));
        cJSON_AddRawToObject(result, "bytes", rs_label_printf("%" G_GUINT64_FORMAT, row->bytes).text);
        rs_add_choice(result, &row->choice);
        rs_add_path(result, &row->path, &predictions->conditions);
        cJSON_AddNumberToObject(result, "algbw_GBps", algorithm_bandwidth(row));
        cJSON_AddNumberToObject(result, "busbw_GBps", bus_bandwidth(predictions->kind, row));
        rs_add_diagnosis(result, row->diagnosis);
    }
    return json;
}
