#include "models/libraries/library.h"

#include "platforms/input.h"

const rs_library *rs_library_find(const char *name, GError **error) {
    static const rs_library *const libraries[] = {&rs_nccl, &rs_openmpi, &rs_mpich, &rs_nvshmem};
    const char *names[G_N_ELEMENTS(libraries) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) names[i] = libraries[i]->name;
    int index = rs_choose_word(name, names, "library that ranksim models", error);
    return index < 0 ? NULL : libraries[index];
}

const rs_library *rs_library_for(rs_api api, const rs_library *chosen) {
    static const rs_library *const usual[RS_APIS] = {&rs_mpich, &rs_mpich,   &rs_cuda,
                                                     &rs_nccl,  &rs_nvshmem, &rs_nvshmem_ibgda};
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

const rs_algorithm *rs_library_choose(const rs_library *library, const rs_call *call) {
    for (const rs_rule *rule = library->rules; rule->algorithm; rule++) {
        if (rule->kind != call->kind || call->size >= rule->ranks_below || !rs_algorithm_fits(rule->algorithm, call))
            continue;
        if (rule->power_of_two && call->size != rs_power_of_two_within(call->size)) continue;
        /* The members of an uneven all-to-all know different sizes, so no library goes by them. */
        if ((call->uneven && call->kind == RS_ALLTOALL) || measure(call, rule->measure) < rule->bytes_below)
            return rule->algorithm;
    }
    return &rs_linear; /* what is left is an uneven gather or scatter */
}

rs_costs rs_mpi_costs(const rs_document *document) {
    return (rs_costs){
        .overhead = rs_document_duration(document, "mpi.overhead"),
        .eager_limit = rs_document_size(document, "mpi.eager_limit"),
        .shared_memory_eager_limit = rs_document_size(document, "mpi.shared_memory_eager_limit"),
        .rails = rs_document_int(document, "mpi.rails"),
        .device_overhead = rs_document_duration(document, "mpi.device_overhead"),
        .staging_overhead = rs_document_duration(document, "mpi.staging_overhead"),
        .staging_chunk = rs_document_size(document, "mpi.staging_chunk"),
    };
}
