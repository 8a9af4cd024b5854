#include "scenario/result.h"

#include "models/causes.h"
#include "text/caveat.h"

static void clear_row(void *row) {
    g_clear_pointer(&((rs_prediction *)row)->diagnosis, rs_diagnosis_free);
    rs_known_error_clear(&((rs_prediction *)row)->known_error);
    g_free(((rs_prediction *)row)->interval.nearest);
}

GArray *rs_rows_new(void) {
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(rs_prediction));
    g_array_set_clear_func(rows, clear_row);
    return rows;
}

rs_predictions rs_predictions_like(const rs_predictions *other) {
    rs_predictions made = *other;
    made.conditions.variables = g_strdupv(other->conditions.variables);
    made.rows = rs_rows_new();
    made.caveats = rs_caveats_new();
    return made;
}

const rs_prediction *rs_explained_row(const rs_predictions *predictions) {
    const rs_prediction *first = (const rs_prediction *)predictions->rows->data;
    const rs_prediction *row = first + predictions->rows->len - 1;
    while (row > first && row[-1].nodes == row->nodes && row[-1].bytes == row->bytes) row--;
    return row;
}

rs_label rs_choice_label(const rs_choice *choice) {
    if (choice->leaders) return rs_label_printf("%s/%s", choice->algorithm, choice->leaders);
    return choice->protocol ? rs_label_printf("%s/%s", choice->algorithm, choice->protocol)
                            : rs_label_printf("%s", choice->algorithm);
}

double rs_transfer_share(const rs_prediction *row) {
    rs_time moving = 0;
    for (int cause = RS_CAUSE_LINK; cause <= RS_CAUSE_CHANNEL; cause++)
        if (cause != RS_CAUSE_OF_LINK(RS_LINK_MESSAGES)) moving += row->path.spent[cause];
    return row->path.end > 0 ? (double)moving / (double)row->path.end : 0;
}

double rs_algorithm_bandwidth(const rs_prediction *row) {
    return row->path.end > 0 ? (double)row->total_bytes / (double)row->path.end * 1e3 : 0;
}

double rs_bus_bandwidth(rs_collective_kind kind, const rs_prediction *row) {
    double remote_share = (row->group_size - 1.0) / row->group_size;
    double factor = kind == RS_ALLREDUCE ? 2 * remote_share : rs_collective_has_blocks(kind) ? remote_share : 1;
    return rs_algorithm_bandwidth(row) * factor;
}

void rs_predictions_clear(rs_predictions *predictions) {
    g_clear_pointer(&predictions->conditions.variables, g_strfreev);
    g_clear_pointer(&predictions->rows, g_array_unref);
    g_clear_pointer(&predictions->caveats, g_array_unref);
}

void rs_run_result_clear(rs_run_result *result) {
    g_clear_pointer(&result->conditions.variables, g_strfreev);
    g_clear_pointer(&result->failure, g_free);
    g_clear_pointer(&result->findings.environment, g_strfreev);
    g_clear_pointer(&result->diagnosis, rs_diagnosis_free);
    rs_known_error_clear(&result->known_error);
    g_clear_pointer(&result->caveats, g_array_unref);
    g_clear_pointer(&result->choices, g_array_unref);
}

void rs_replay_result_clear(rs_replay_result *result) {
    rs_run_result_clear(&result->run);
    g_clear_pointer(&result->trace, g_free);
    g_clear_pointer(&result->source, g_free);
    g_clear_pointer(&result->region, g_free);
    g_clear_pointer(&result->remarks, g_array_unref);
}

void rs_result_clear(rs_result *result) {
    switch (result->kind) {
    case RS_PREDICTION_RESULT: rs_predictions_clear(&result->predictions); break;
    case RS_REPLAY_RESULT: rs_replay_result_clear(&result->replay); break;
    case RS_RUN_RESULT: rs_run_result_clear(&result->run); break;
    }
}
