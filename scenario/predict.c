#include "scenario/predict.h"

#include "scenario/caveats.h"
#include "scenario/experiment.h"
#include "scenario/library_settings.h"
#include "scenario/prediction_jobs.h"
#include "text/input.h"
#include "text/interrupt.h"

static rs_time time_variant(const void *data, const rs_variant *variant) {
    const rs_experiment_request *self = data;
    rs_setup setup = variant->setup;
    rs_predict_options question = *self->question;
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    if (variant->placement.nodes) {
        question.nodes = g_array_append_vals(nodes, &(uint64_t){(uint64_t)variant->placement.nodes}, 1);
        question.map_by = variant->placement.map_by;
        setup.ranks_per_node = variant->placement.ranks_per_node;
    }
    setup.library = self->options.library;
    g_auto(rs_predictions) result = {0};
    return rs_predict(&setup, &question, &result, NULL) ? rs_explained_row(&result)->path.end : RS_NEVER;
}

static bool has_collective(const rs_library *library, rs_collective_kind kind) {
    g_autoptr(GPtrArray) algorithms = rs_library_algorithms(library, kind);
    return algorithms->len > 0;
}

/* NCCL where every node has GPUs, unless the question is one that only MPI can answer. */
static const rs_library *choose_library(const rs_setup *setup, const rs_predict_options *question) {
    if (setup->library) return setup->library;
    bool has_gpus = true;
    for (guint i = 0; i < question->nodes->len; i++)
        has_gpus &= rs_fewest_gpus(setup->document, (int)g_array_index(question->nodes, uint64_t, i)) > 0;
    const rs_library *mpi = rs_usual_mpi(setup->document);
    if (!has_gpus || question->buffers == RS_BUFFERS_HOST || !has_collective(&rs_nccl, question->kind)) return mpi;
    rs_machine_options unused;
    bool mpi_only = !rs_setup_options(setup, &rs_nccl, question->kind, &unused, NULL) &&
                    rs_setup_options(setup, mpi, question->kind, &unused, NULL);
    return mpi_only ? mpi : &rs_nccl;
}

static gboolean check_question(const rs_setup *setup, const rs_predict_options *question, const rs_library *library,
                               bool has_gpus, GError **error) {
    if (!has_gpus && (library->on_gpus || question->buffers == RS_BUFFERS_DEVICE))
        return rs_refuse(error, "%s has no GPUs for %s; choose a platform that has, such as dgx-h100", setup->platform,
                         library->on_gpus ? library->title : "--buffers device");
    if (library->on_gpus && question->buffers == RS_BUFFERS_HOST)
        return rs_refuse(error, "--buffers host: %s works on GPU memory; use --library mpich or openmpi",
                         library->title);
    if (!has_collective(library, question->kind))
        return rs_refuse(error, "%s has no %s; use --library mpich or openmpi", library->title,
                         rs_collective_names[question->kind]);
    return TRUE;
}

/* Only the explained row needs the extras, but which that is becomes known last. So it is simulated again for them. */
static gboolean add_extras(const rs_setup *setup, const rs_predict_options *question, rs_predictions *result,
                           GError **error) {
    rs_prediction *row = (rs_prediction *)rs_explained_row(result);
    g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(uint64_t)), nodes = g_array_copy(sizes);
    rs_predict_options narrow = *question;
    narrow.sizes = g_array_append_val(sizes, row->bytes);
    narrow.nodes = g_array_append_vals(nodes, &(uint64_t){(uint64_t)row->nodes}, 1);
    narrow.all_algorithms = narrow.keeps_rows = false;
    rs_setup own = *setup;
    const char *const algorithm[] = {row->choice.algorithm, NULL};
    if (question->all_algorithms) own.algorithms = algorithm;
    g_auto(rs_predictions) again = {0};
    if (!rs_predict(&own, &narrow, &again, error)) return FALSE;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = rs_hold_off_rescue();
    rs_diagnosis_free(row->diagnosis);
    row->diagnosis = g_steal_pointer(&g_array_index(again.rows, rs_prediction, 0).diagnosis);
    return TRUE;
}

static void begin_result(const rs_setup *setup, const rs_predict_options *question, const rs_library *library,
                         rs_predictions *result) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = rs_hold_off_rescue();
    *result = (rs_predictions){.conditions = rs_setup_conditions(setup, library),
                               .kind = question->kind,
                               .device_buffers = library->on_gpus || question->buffers == RS_BUFFERS_DEVICE,
                               .size_means = rs_size_means(library, question->kind),
                               .group_stride = MAX(question->group_stride, question->group_size > 0),
                               .rows = rs_rows_new(),
                               .caveats = rs_caveats_new()};
    if (!setup->analyser) return;
    g_auto(GStrv) environment = g_get_environ();
    rs_account_for_settings((rs_settings_query){.variables = setup->followed,
                                                .environment = environment,
                                                .mpi = rs_library_for(RS_API_MPI, library, setup->document),
                                                .apis = 1U << library->api},
                            &result->conditions, result->caveats);
}

static gboolean add_rows(const rs_experiment_request *request, rs_predictions *result, GError **error) {
    const GArray *nodes = request->question->nodes;
    if (rs_suits_jobs(request)) return rs_run_prediction_jobs(request, result, error);
    for (guint i = 0; i < nodes->len; i++)
        if (!rs_run_experiment(request, (int)g_array_index(nodes, uint64_t, i), result, error)) return FALSE;
    return TRUE;
}

gboolean rs_predict(const rs_setup *setup, const rs_predict_options *question, rs_predictions *result, GError **error) {
    bool has_gpus = rs_most_gpus(setup->document) > 0;
    bool has_several = question->nodes->len > 1 || question->sizes->len > 1 || question->all_algorithms;
    const rs_library *library = choose_library(setup, question);
    rs_machine_options options;
    rs_setup tuned = *setup;
    g_autoptr(rs_variables) variables = NULL;
    if (!rs_follow_variables(&tuned, (rs_variable_sources){0}, rs_library_for(RS_API_MPI, library, setup->document),
                             1U << library->api, &variables, error))
        return FALSE;
    setup = &tuned;
    if (setup->timeline && has_several) {
        rs_refuse(error, "--timeline shows one run; give one size, one number of nodes and one algorithm");
        return FALSE;
    }
    if (!check_question(setup, question, library, has_gpus, error) ||
        !rs_setup_options(setup, library, question->kind, &options, error))
        return FALSE;
    begin_result(setup, question, library, result);
    options.back_to_back = library == &rs_nccl && rs_document_is(setup->document, "nccl.timing", "loop");
    rs_setup for_each = *setup;
    if (has_several) for_each.extras = (rs_extras){0};
    gboolean is_whole = add_rows(
        &(rs_experiment_request){
            .setup = &for_each, .question = question, .options = options, .time_variant = time_variant},
        result, error);
    if (is_whole && has_several && (setup->extras.picture || rs_simulates_variants(setup)))
        is_whole = add_extras(setup, question, result, error);
    if (is_whole && rs_simulates_variants(setup))
        rs_name_untried_changes(rs_explained_row(result)->diagnosis, result->caveats);
    if (!is_whole && !question->keeps_rows) rs_predictions_clear(result);
    return is_whole;
}
