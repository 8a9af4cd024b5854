#include "models/libraries/library.h"

#include "text/input.h"

const rs_library *rs_library_find(const char *name, GError **error) {
    static const rs_library *const libraries[] = {&rs_nccl,    &rs_openmpi,    &rs_mpich,
                                                  &rs_nvshmem, &rs_cray_mpich, &rs_intel_mpi};
    const char *names[G_N_ELEMENTS(libraries) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) names[i] = libraries[i]->name;
    int index = rs_choose_word(name, names, "library that ranksim models", error);
    return index < 0 ? NULL : libraries[index];
}

const rs_library *rs_usual_mpi(const rs_document *document) {
    return rs_library_find(rs_document_text(document, "mpi.library"), NULL);
}

const rs_library *rs_library_as_installed(const rs_library *wanted, const rs_document *document) {
    const rs_library *usual = rs_usual_mpi(document);
    return usual->parent == wanted ? usual : wanted;
}

const rs_library *rs_library_for(rs_api api, const rs_library *chosen, const rs_document *document) {
    const rs_library *mpi = rs_usual_mpi(document);
    const rs_library *usual[RS_APIS] = {mpi, mpi, &rs_cuda, &rs_nccl, &rs_nvshmem, &rs_nvshmem_ibgda};
    return chosen->api == usual[api]->api ? chosen : usual[api];
}

GPtrArray *rs_library_algorithms(const rs_library *library, rs_collective_kind kind) {
    GPtrArray *found = g_ptr_array_new();
    for (const rs_algorithm *const *algorithm = library->algorithms; *algorithm; algorithm++)
        if ((*algorithm)->kinds & ~library->lacks & RS_FOR(kind)) g_ptr_array_add(found, (void *)*algorithm);
    return found;
}

const rs_algorithm *rs_library_algorithm(const rs_library *library, rs_collective_kind kind, const char *name) {
    for (const rs_algorithm *const *algorithm = library->algorithms; *algorithm; algorithm++)
        if ((*algorithm)->kinds & RS_FOR(kind) && rs_find_word(name, (const char *[]){(*algorithm)->name, NULL}) == 0)
            return *algorithm;
    return NULL;
}

static uint64_t measure(const rs_call *call, rs_measure what) {
    if (what == RS_PER_RANK) return call->bytes / (uint64_t)rs_power_of_two_within(call->size);
    uint64_t total = call->offsets ? call->offsets[call->size] : call->bytes * (uint64_t)call->size;
    return what == RS_IN_TOTAL ? total : total / (uint64_t)call->size;
}

static bool applies(const rs_rule *rule, const rs_call *call) {
    if (rule->kind != call->kind || call->size >= rule->ranks_below) return false;
    if (rule->condition == RS_POWER_OF_TWO) return call->size == rs_power_of_two_within(call->size);
    if (rule->condition == RS_USER_DEFINED) return call->operator_kind != RS_BUILT_IN_OPERATOR;
    if (rule->condition == RS_NONCOMMUTATIVE) return call->operator_kind == RS_NONCOMMUTATIVE_OPERATOR;
    if (rule->condition == RS_V_FORM) return call->uneven;
    return rule->condition == RS_ALWAYS ||
           (call->layout->nodes < call->size && (rule->condition == RS_SHARED_NODES || call->layout->nodes > 1));
}

const rs_algorithm *rs_library_choose(const rs_library *library, const rs_call *call) {
    /* The members of an uneven all-to-all know different sizes, so no library goes by them. */
    bool any_size = call->uneven && call->kind == RS_ALLTOALL;
    /* What is known of a derived library's departures was seen with built-in operators. */
    if (library->parent && call->operator_kind != RS_BUILT_IN_OPERATOR) return rs_library_choose(library->parent, call);
    for (const rs_rule *rule = library->rules; rule->bands[0].algorithm; rule++) {
        if (!applies(rule, call)) continue;
        for (const rs_band *band = rule->bands; band < rule->bands + G_N_ELEMENTS(rule->bands) && band->algorithm;
             band++)
            if (rs_algorithm_fits(band->algorithm, call) &&
                (any_size || measure(call, rule->measure) < band->bytes_below))
                return band->algorithm;
    }
    return library->parent ? rs_library_choose(library->parent, call) : &rs_linear; /* an uneven gather or scatter */
}

rs_costs rs_mpi_costs(const rs_document *document) {
    enum { FEWEST_BUFFERED = 4 }; /* messages of the eager limit */
    static const char *const progress_names[] = {[RS_PROGRESS_BY_ITSELF] = "thread",
                                                 [RS_PROGRESS_OFFLOADED] = "offload",
                                                 [RS_PROGRESS_IN_CALLS] = "calls",
                                                 NULL};
    uint64_t longest_eager =
        MAX(rs_document_size(document, "mpi.shared_memory_eager_limit"), rs_document_size(document, "mpi.eager_limit"));
    double copying = rs_document_flag(document, "mpi.local_copies") ? (double)RS_SECOND : 0;
    return (rs_costs){
        .overhead = rs_document_duration(document, "mpi.overhead"),
        .launch = rs_document_duration(document, "mpi.collective_overhead"),
        .block_overhead = rs_document_duration(document, "mpi.block_overhead"),
        .local_copies = rs_document_flag(document, "mpi.local_copies"),
        .progress = (rs_progress_engine)rs_find_word(rs_document_text(document, "mpi.progress"), progress_names),
        .send_buffer = MAX(rs_document_size(document, "mpi.send_buffer"), FEWEST_BUFFERED * MAX(longest_eager, 1)),
        .eager_limit = {rs_document_size(document, "mpi.shared_memory_eager_limit"),
                        rs_document_size(document, "mpi.eager_limit")},
        .eager_time = {copying / rs_document_rate(document, "mpi.shared_memory_eager_rate"),
                       copying / rs_document_rate(document, "mpi.eager_rate")},
        .rendezvous_overhead = {rs_document_duration(document, "mpi.shared_memory_rendezvous_overhead"),
                                rs_document_duration(document, "mpi.rendezvous_overhead")},
        .copy_loss = 1 / rs_document_number(document, "mpi.copy_efficiency") - 1,
        .nics = rs_document_int(document, "mpi.nics"),
        .rails = rs_document_int(document, "mpi.rails"),
        .device_overhead = rs_document_duration(document, "mpi.device_overhead"),
        .staging_overhead = rs_document_duration(document, "mpi.staging_overhead"),
        .staging_chunk = rs_document_size(document, "mpi.staging_chunk"),
    };
}
