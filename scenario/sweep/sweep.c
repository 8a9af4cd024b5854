#include "scenario/sweep/sweep.h"

#include "scenario/subcommand.h"
#include "scenario/sweep/store.h"
#include "scenario/workers.h"
#include "text/input.h"

typedef struct progress {
    const rs_grid *grid;
    const rs_store *store;
    GArray *pending; /* the numbers of points */
    GPtrArray *outcomes;
    GError *error;
} progress;

static cJSON *failure_json(const char *reason) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "error", reason);
    return json;
}

static cJSON *outcome_json(const cJSON *result) {
    static const char *const kept[] = {"nodes",      "ranks",      "time_us",    "algbw_GBps",
                                       "busbw_GBps", "limited_by", "bottleneck", "culprit"};
    const cJSON *rows = rs_json_member(result, "results"), *run = rows ? rows->child : result;
    cJSON *json = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (rs_json_member(run, kept[i]))
            cJSON_AddItemToObject(json, kept[i], cJSON_Duplicate(rs_json_member(run, kept[i]), true));
    if (rows) cJSON_AddStringToObject(json, "chosen_algorithm", rs_json_text(run, "algorithm"));
    return json;
}

static char *simulate(void *data, int job) {
    const progress *self = data;
    g_auto(GStrv) command = rs_grid_command(self->grid, g_array_index(self->pending, int, job));
    g_auto(rs_subcommand_outcome) outcome = rs_run_subcommand(&(rs_subcommand){.words = command, .wants_json = true});
    g_autoptr(cJSON) json = outcome.failure ? failure_json(outcome.failure) : outcome_json(outcome.json);
    return rs_json_print_line(json);
}

static void keep(void *data, int job, const char *result) {
    progress *self = data;
    int point = g_array_index(self->pending, int, job);
    g_auto(GStrv) command = rs_grid_command(self->grid, point);
    self->outcomes->pdata[point] = result ? cJSON_Parse(result) : failure_json("its process was killed");
    if (result && !self->error) rs_store_put(self->store, command, result, &self->error);
}

/* A point that failed is tried again, since the cause may have passed. */
static void find_pending(const rs_sweep *sweep, progress *self, rs_sweep_counts *counts) {
    for (int point = sweep->shard; point < (int)self->outcomes->len; point += sweep->shards) {
        g_auto(GStrv) command = rs_grid_command(self->grid, point);
        g_autoptr(cJSON) stored = rs_store_get(self->store, command);
        if (!rs_json_member(stored, "time_us") && !(sweep->only_merges && rs_json_member(stored, "error"))) {
            g_array_append_val(self->pending, point);
            continue;
        }
        self->outcomes->pdata[point] = g_steal_pointer(&stored);
        counts->stored++;
    }
}

GPtrArray *rs_sweep_points(const rs_sweep *sweep, rs_sweep_counts *counts, GError **error) {
    g_auto(rs_store) store = rs_store_new(sweep->store);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    g_ptr_array_set_size(outcomes, rs_grid_points(sweep->grid));
    progress self = {sweep->grid, &store, pending, outcomes, NULL};
    find_pending(sweep, &self, counts);
    if (sweep->only_merges && pending->len > 0) {
        g_auto(GStrv) command = rs_grid_command(sweep->grid, g_array_index(pending, int, 0));
        g_autofree char *first = g_strjoinv(" ", command);
        rs_refuse(error,
                  "--merge: %s lacks %u of %u points, first `%s`; run their shards with the same command and files, or "
                  "leave --merge out to simulate them here",
                  sweep->store, pending->len, outcomes->len, first);
        return NULL;
    }
    counts->simulated = (int)pending->len;
    if (!rs_run_jobs(&(rs_jobs){counts->simulated, sweep->jobs, "points", simulate, keep, &self}, error)) return NULL;
    if (self.error) {
        g_propagate_error(error, self.error);
        return NULL;
    }
    for (guint i = 0; i < outcomes->len; i++) counts->failed += rs_json_member(outcomes->pdata[i], "error") != NULL;
    return g_steal_pointer(&outcomes);
}
