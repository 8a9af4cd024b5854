#include "scenario/setup.h"

#include "scenario/known_error.h"
#include "text/input.h"

#include <string.h>

/* Lower case, without separators or a benchmark's prefix and suffix. */
static char *bare_name(const char *name) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autoptr(GRegex) dressing = g_regex_new("^(mpi|osu|nccl)|[-_]perf$|[-_ ]", 0, 0, NULL);
    char *bare = g_utf8_validate(lower, -1, NULL) ? g_regex_replace_literal(dressing, lower, -1, 0, "", 0, NULL) : NULL;
    return bare ? bare : g_strdup("");
}

gboolean rs_parse_collective(const char *name, rs_collective_kind *kind, GError **error) {
    g_autofree char *bare = bare_name(name);
    const char *wanted = bare;
    if (strcmp(bare, "broadcast") == 0) wanted = "bcast";
    if (strcmp(bare, "reducescatter") == 0 || strcmp(bare, "reducescatterblock") == 0) wanted = "reduce-scatter";
    int index = rs_find_word(wanted, rs_collective_names);
    if (index < 0) index = rs_choose_word(name, rs_collective_names, "collective", error);
    if (index >= 0) *kind = (rs_collective_kind)index;
    return index >= 0;
}

static gboolean refuse_algorithm(const rs_library *library, rs_collective_kind kind, const char *name, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const rs_algorithm *const *algorithm = library->algorithms; *algorithm; algorithm++)
        if (kind == RS_COLLECTIVE_KINDS || (*algorithm)->kinds & RS_FOR(kind))
            g_ptr_array_add(names, (char *)(*algorithm)->name);
    g_ptr_array_add(names, NULL);
    g_autofree char *advice = rs_suggest(name, (const char *const *)names->pdata);
    return rs_refuse(error, "--algorithm: %s has no \"%s\" for %s in ranksim; %s", library->title, name,
                     kind == RS_COLLECTIVE_KINDS ? "any collective" : rs_collective_names[kind], advice);
}

/* @return whether the library behind @p api has such an algorithm. */
static gboolean force_on(const rs_document *document, rs_api api, const char *name, rs_collective_kind only,
                         rs_machine_options *options) {
    gboolean found = FALSE;
    for (rs_collective_kind kind = 0; kind < RS_COLLECTIVE_KINDS; kind++) {
        const rs_algorithm *algorithm =
            rs_library_algorithm(rs_library_for(api, options->library, document), kind, name);
        if (!algorithm || (only != RS_COLLECTIVE_KINDS && kind != only)) continue;
        options->forced[api][kind] = algorithm;
        found = TRUE;
    }
    return found;
}

/* A name without a collective applies to all that have such an algorithm, and so it is with the other libraries. */
static gboolean force(const rs_document *document, const char *choice, rs_collective_kind only,
                      rs_machine_options *options, GError **error) {
    bool may_mix_libraries = only == RS_COLLECTIVE_KINDS; /* a prediction has one */
    const char *equals = strchr(choice, '='), *name = equals ? equals + 1 : choice;
    g_autofree char *collective = equals ? g_strndup(choice, (gsize)(equals - choice)) : NULL;
    if (collective && !rs_parse_collective(collective, &only, error)) {
        g_prefix_error(error, "--algorithm: ");
        return FALSE;
    }
    bool found = false;
    for (rs_api api = 0; api < RS_APIS; api++) {
        bool may_be_used = api == options->library->api ||
                           (may_mix_libraries && (rs_document_int(document, "node.gpu.count") > 0 ||
                                                  !rs_library_for(api, options->library, document)->on_gpus));
        found |= force_on(document, api, name, only, options) && may_be_used;
    }
    return found || refuse_algorithm(options->library, only, name, error);
}

static const rs_network_model *network_of(const rs_setup *setup) {
    return setup->network ? setup->network : &rs_fair_share;
}

gboolean rs_setup_options(const rs_setup *setup, const rs_library *library, rs_collective_kind only,
                          rs_machine_options *options, GError **error) {
    *options = (rs_machine_options){.library = library,
                                    .network = network_of(setup),
                                    .seed = setup->seed,
                                    .plain = setup->plain,
                                    .rough = setup->rough,
                                    .ideal = setup->ideal};
    for (const char *const *choice = setup->algorithms; choice && *choice; choice++)
        if (!force(setup->document, *choice, only, options, error)) return FALSE;
    if (setup->last_algorithm) force(setup->document, setup->last_algorithm, only, options, NULL);
    return TRUE;
}

rs_engine *rs_setup_engine(const rs_setup *setup, int ranks) {
    rs_engine *engine = rs_engine_new(ranks);
    if (setup->deadline) rs_engine_set_deadlines(engine, setup->deadline, RS_NEVER);
    return engine;
}

rs_conditions rs_setup_conditions(const rs_setup *setup, const rs_library *library) {
    return (rs_conditions){setup->platform, library->name,  library->title,         setup->settings,
                           setup->seed,     rs_cause_names, network_of(setup)->name};
}

void rs_name_libraries(const rs_machine *machine, rs_run_result *result) {
    for (rs_api api = 0; api < RS_APIS; api++)
        if (result->findings.apis >> api & 1)
            result->titles[api] = api == RS_API_SHMEM ? "OpenSHMEM" : machine->libraries[api]->title;
    const rs_library *main_one = machine->libraries[result->titles[RS_API_NCCL]      ? RS_API_NCCL
                                                    : result->titles[RS_API_NVSHMEM] ? RS_API_NVSHMEM
                                                                                     : RS_API_MPI];
    result->known_error = rs_known_error_of_program(machine->platform->document, main_one);
}

void rs_run_result_clear(rs_run_result *result) {
    g_free(result->failure);
    g_clear_pointer(&result->findings.environment, g_strfreev);
    g_clear_pointer(&result->diagnosis, rs_diagnosis_free);
    rs_known_error_clear(&result->known_error);
    g_clear_pointer(&result->caveats, g_array_unref);
    if (result->choices) g_array_unref(result->choices);
}
