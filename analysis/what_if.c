#include "analysis/what_if.h"

#include "analysis/improvements.h"
#include "scenario/threads.h"
#include "text/interrupt.h"
#include "text/progress.h"

#include <string.h>

/* One variant to simulate, and what came of it. */
typedef struct experiment {
    rs_what_if outcome;
    rs_variant variant;
    char *const *settings; /* to put on top of the platform, or NULL */
    char *algorithm;       /* as --algorithm takes it, or NULL */
    bool has_finished;
} experiment;

typedef struct experiments {
    const rs_finished_run *run;
    rs_variant unchanged; /* what each experiment starts from */
    GArray *list;
    int is_cancelled; /* atomic, since the caller's thread sets it for the others */
} experiments;

/* It takes over the two texts. The result lasts until the next is added. */
static experiment *add_experiment(experiments *self, char *change, char *options) {
    experiment added = {.outcome = {.change = change, .options = options, .time = RS_NEVER},
                        .variant = self->unchanged};
    g_array_append_val(self->list, added);
    return &g_array_index(self->list, experiment, self->list->len - 1);
}

static void clear_experiment(void *data) {
    experiment *self = data;
    g_free(self->outcome.change);
    g_free(self->outcome.options);
    g_free(self->algorithm);
}

static void add_improvements(experiments *self, const GArray *improvements) {
    for (guint i = 0; i < improvements->len; i++) {
        const rs_improvement *each = &g_array_index(improvements, rs_improvement, i);
        GString *options = g_string_new(NULL);
        for (char **setting = each->settings; *setting; setting++)
            g_string_append_printf(options, strchr(*setting, '[') ? "%s--set '%s'" : "%s--set %s",
                                   options->len ? " " : "", *setting);
        add_experiment(self, g_strdup(each->title), g_string_free(options, FALSE))->settings = each->settings;
    }
}

static bool is_first_of_its_kind(const rs_choice *first, const rs_choice *choice) {
    while (first->kind != choice->kind || first->api != choice->api) first++;
    return first == choice;
}

/* Every algorithm of every collective that the run used. */
static void add_algorithms(experiments *self) {
    const rs_machine *machine = self->run->machine;
    const rs_choice *choices = (const rs_choice *)machine->choices->data;
    for (guint index = 0; index < machine->choices->len; index++) {
        const rs_choice *choice = &choices[index];
        if (!is_first_of_its_kind(choices, choice)) continue;
        g_autoptr(GPtrArray) algorithms = rs_library_algorithms(machine->libraries[choice->api], choice->kind);
        for (guint i = 0; algorithms->len > 1 && i < algorithms->len; i++) {
            const char *name = ((const rs_algorithm *)algorithms->pdata[i])->name;
            const char *collective = rs_collective_names[choice->kind];
            char *algorithm = g_strdup_printf("%s=%s", collective, name);
            add_experiment(self, g_strdup_printf("%s by %s", collective, name),
                           g_strdup_printf("--algorithm %s", algorithm))
                ->algorithm = algorithm;
        }
    }
}

static void add_placement(experiments *self, const char *change, int nodes, int ranks_per_node, const char *map_by) {
    char *options = g_strdup_printf("--nodes %d --ranks-per-node %d --map-by %s", nodes, ranks_per_node, map_by);
    add_experiment(self, g_strdup(change), options)->variant.placement =
        (rs_placement_request){.nodes = nodes,
                               .ranks_per_node = ranks_per_node,
                               .cores_per_rank = self->run->placement->cores_per_rank,
                               .map_by = map_by};
}

static void add_placements(experiments *self) {
    const rs_placement *placement = self->run->placement;
    int nodes = placement->nodes_used, per_node = placement->most_on_a_node;
    if (per_node == 1) return;
    if (nodes > 1) add_placement(self, "neighbouring ranks on one node", nodes, per_node, "slot");
    if (nodes > 1) add_placement(self, "ranks dealt round the nodes", nodes, per_node, "node");
    if (placement->platform->most[RS_SOCKET] > 1)
        add_placement(self, "ranks dealt round the sockets", nodes, per_node, "socket");
    if (per_node % 2 == 0) add_placement(self, "the same ranks on twice the nodes", 2 * nodes, per_node / 2, "slot");
}

/* The variant with a perfect load balance borrows @p scales, which has room for each rank. */
static void add_compute_changes(experiments *self, const rs_diagnosis *diagnosis, double *scales) {
    const rs_profile *profile = self->run->profile;
    if (diagnosis->most_compute == 0) return;
    add_experiment(self, g_strdup("compute twice as fast"), NULL)->variant.compute_scale = 0.5;
    for (int rank = 0; rank < profile->rank_count; rank++)
        scales[rank] = diagnosis->mean[RS_COMPUTING] / (double)rs_time_max(profile->ranks[rank].spent[RS_COMPUTING], 1);
    add_experiment(self, g_strdup("an even share of compute for each rank"), NULL)->variant.rank_scales = scales;
}

static void run_experiment(void *data, int job) {
    const experiments *self = data;
    experiment *own = &g_array_index(self->list, experiment, job);
    rs_variant variant = own->variant;
    if (rs_is_cancelled(&variant.setup)) return;
    g_autoptr(rs_document) changed =
        own->settings ? rs_document_with(variant.setup.document, (const char *const *)own->settings, NULL) : NULL;
    if (own->settings) variant.setup.document = changed;
    variant.setup.extra_algorithm = own->algorithm;
    if (variant.setup.document) own->outcome.time = self->run->time_variant(self->run->context, &variant);
    own->has_finished = own->outcome.time != RS_NEVER || !rs_is_cancelled(&variant.setup);
}

static bool are_cancelled(void *data) {
    return g_atomic_int_get(&((experiments *)data)->is_cancelled);
}

static void show_progress_or_cancel(void *data, int ended) {
    experiments *self = data;
    if (rs_interrupted() || rs_is_cancelled(self->run->setup)) g_atomic_int_set(&self->is_cancelled, TRUE);
    rs_progress("ranksim: %d of %u changes done", ended, self->list->len);
}

static int by_time(const void *first, const void *second) {
    rs_time a = ((const rs_what_if *)first)->time, b = ((const rs_what_if *)second)->time;
    return (a > b) - (a < b);
}

static void collect_outcomes(const experiments *self, rs_diagnosis *diagnosis) {
    for (guint i = 0; i < self->list->len; i++) {
        experiment *each = &g_array_index(self->list, experiment, i);
        if (!each->has_finished) {
            diagnosis->untried++;
        } else if (!each->variant.setup.ideal) {
            g_array_append_val(diagnosis->what_ifs, each->outcome);
            each->outcome = (rs_what_if){0};
        } else if (each->outcome.time != RS_NEVER) {
            diagnosis->ideal_time = CLAMP(each->outcome.time, diagnosis->most_compute, diagnosis->path.end);
        }
    }
    if (diagnosis->what_ifs) g_array_sort(diagnosis->what_ifs, by_time);
}

void rs_simulate_variants(const rs_finished_run *run, rs_diagnosis *diagnosis) {
    rs_extras wanted = run->setup->extras;
    if (!rs_simulates_variants(run->setup)) return;
    rs_defer_interrupts(); /* the run's own result is finished, so it is written whatever comes */
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(experiment));
    g_array_set_clear_func(list, clear_experiment);
    g_autoptr(GArray) improvements = wanted.what_if ? rs_list_improvements(run->machine, &diagnosis->path) : NULL;
    g_autofree double *scales = g_new(double, run->profile->rank_count);
    experiments self = {.run = run, .unchanged = {.setup = *run->setup, .compute_scale = 1}, .list = list};
    self.unchanged.setup.analyser = NULL;
    self.unchanged.setup.extras = (rs_extras){0};
    self.unchanged.setup.timeline = NULL;
    self.unchanged.setup.cancellation = (rs_cancellation){.is_requested = are_cancelled, .self = &self};
    if (wanted.efficiency) add_experiment(&self, NULL, NULL)->variant.setup.ideal = true;
    /* A change that turns out worse is given up when it has taken as long as the run. */
    self.unchanged.setup.deadline = diagnosis->path.end;
    if (wanted.what_if) {
        add_improvements(&self, improvements);
        add_algorithms(&self);
        add_placements(&self);
        add_compute_changes(&self, diagnosis, scales);
        diagnosis->what_ifs = rs_what_ifs_new();
    }
    /* SimGrid keeps its state in globals, so it can serve only one simulation at a time. */
    bool is_native = !run->setup->network || run->setup->network == &rs_fair_share;
    rs_run_in_threads(&(rs_threaded_jobs){.count = (int)list->len,
                                          .most_threads = is_native ? 0 : 1,
                                          .self = &self,
                                          .work = run_experiment,
                                          .poll = show_progress_or_cancel});
    rs_progress_clear();
    collect_outcomes(&self, diagnosis);
}
