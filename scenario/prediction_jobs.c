#include "scenario/prediction_jobs.h"

#include "scenario/cores.h"
#include "scenario/known_error.h"
#include "scenario/placement.h"
#include "scenario/threads.h"
#include "text/input.h"
#include "text/interrupt.h"
#include "text/progress.h"
#include "text/units.h"

#include <stdatomic.h>

/* Fewer nodes than these are simulated about as quickly as a machine is built. */
enum { FEWEST_NODES = 8 };

/* These keep the memory of all the threads together in bounds. */
enum { MOST_THREADS = 8, MOST_NODES_AT_ONCE = 4096 };

/* In seconds: the work that is long enough to log, and the longest silence in its log. */
static const double long_work = 10, longest_silence = 30;

typedef struct job {
    int nodes;
    const uint64_t *sizes; /* which all come to the same operation */
    guint size_count;
    rs_predictions found;
    GError *error;
    _Atomic double started, progress; /* The first is on the list's timer, and is 0 before that. */
    double seconds;
    atomic_bool has_ended;
} job;

typedef struct job_list {
    const rs_experiment_request *request;
    rs_predictions *result;
    job *jobs;
    int count, threads;
    int collected;           /* the first jobs, whose rows are in the result */
    atomic_bool is_stopping; /* after a failure, or at the caller's request */
    GTimer *timer;
    guint logged_rows;
    double last_logged; /* on the timer; 0 while the log is off */
} job_list;

static int most_nodes(const rs_experiment_request *request) {
    const GArray *counts = request->question->nodes;
    uint64_t most = 1;
    for (guint i = 0; i < counts->len; i++) {
        uint64_t nodes = g_array_index(counts, uint64_t, i);
        most = MAX(most, nodes ? nodes : (uint64_t)rs_document_int(request->setup->document, "nodes"));
    }
    return (int)MIN(most, G_MAXINT);
}

/* NCCL's pipelines take next to no time once their channels are laid out, so their sizes share a machine. */
bool rs_suits_jobs(const rs_experiment_request *request) {
    const rs_setup *setup = request->setup;
    bool has_pipelines = request->options.library->tune && request->question->kind != RS_ALLTOALL;
    return setup->analyser && !setup->timeline && !setup->extras.picture && !rs_simulates_variants(setup) &&
           request->options.network == &rs_fair_share && !has_pipelines && most_nodes(request) >= FEWEST_NODES;
}

static bool is_stopping(void *list) {
    return ((job_list *)list)->is_stopping;
}

static void run_job(void *data, int number) {
    job_list *list = data;
    job *self = &list->jobs[number];
    g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    rs_predict_options question = *list->request->question;
    question.sizes = g_array_append_vals(sizes, self->sizes, self->size_count);
    rs_setup setup = *list->request->setup;
    setup.cancellation = (rs_cancellation){.is_requested = is_stopping, .self = list};
    rs_experiment_request request = {
        .setup = &setup, .question = &question, .options = list->request->options, .progress = &self->progress};
    self->started = g_timer_elapsed(list->timer, NULL);
    if (list->is_stopping)
        rs_refuse(&self->error, RS_CANCELLED);
    else
        rs_run_experiment(&request, self->nodes, &self->found, &self->error);
    self->seconds = g_timer_elapsed(list->timer, NULL) - self->started;
    self->has_ended = true;
}

/* Move the rows of the jobs that have ended into the result, up to the first that has not, or that has failed. */
static void collect_rows(job_list *list) {
    for (; list->collected < list->count && list->jobs[list->collected].has_ended; list->collected++) {
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = rs_hold_off_rescue();
        job *next = &list->jobs[list->collected];
        gsize count = 0;
        g_autofree rs_prediction *rows = g_array_steal(next->found.rows, &count);
        g_array_append_vals(list->result->rows, rows, (guint)count);
        rs_add_caveats(list->result->caveats, next->found.caveats);
        if (!next->error) continue;
        list->is_stopping = true;
        return;
    }
}

/* A job that has not started is taken to be like the latest that has. @return 0 if nothing is known yet. */
static double seconds_left(const job_list *list, double now) {
    static const double least_progress = 0.002;
    double latest = 0, total = 0, longest = 0;
    for (const job *each = list->jobs; each < list->jobs + list->count; each++) {
        double started = each->started, progress = each->progress, spent = started > 0 ? now - started : 0;
        if (each->has_ended) {
            latest = each->seconds;
            continue;
        }
        if (progress > least_progress) latest = spent / progress;
        total += fmax(latest - spent, 0);
        longest = fmax(longest, latest - spent);
    }
    return fmax(total / list->threads, longest);
}

static void log_progress(job_list *list) {
    static const double earliest = 2; /* before which the estimate is too unsteady */
    const GArray *rows = list->result->rows;
    double now = g_timer_elapsed(list->timer, NULL), left = seconds_left(list, now);
    bool is_first = list->last_logged == 0;
    if (is_first ? now < earliest || now + left < long_work
                 : list->logged_rows == rows->len && now < list->last_logged + longest_silence)
        return;
    for (; list->logged_rows < rows->len; list->logged_rows++) {
        const rs_prediction *row = &g_array_index(rows, rs_prediction, list->logged_rows);
        rs_log_progress("%s, %s: %.2f us by %s", rs_format_count(row->nodes, "node").text,
                        rs_format_size(row->bytes).text, rs_time_us(row->path.end), rs_choice_label(&row->choice).text);
    }
    const rs_experiment_request *request = list->request;
    if (is_first && !request->options.rough && !request->options.plain &&
        rs_can_be_rough(request->options.library, request->question->kind))
        rs_log_progress("--rough would be much quicker, and less exact");
    list->last_logged = now;
    if (list->collected == list->count) return;
    rs_label estimate = left < 1     ? (rs_label){0}
                        : left < 120 ? rs_label_printf(", about %.0f s left", left)
                                     : rs_label_printf(", about %.0f min left", left / 60);
    rs_log_progress("%d of %d simulations done%s", list->collected, list->count, estimate.text);
}

static void poll_jobs(void *data, int ended G_GNUC_UNUSED) {
    job_list *list = data;
    if (rs_is_cancelled(list->request->setup)) list->is_stopping = true;
    collect_rows(list);
    if (!list->is_stopping) log_progress(list);
}

/* Fill in the @p jobs for one number of @p nodes. A placement that is refused fails again in the job, which says why.
 * @return how many there are. */
static int list_jobs(const rs_experiment_request *request, int nodes, job *jobs) {
    const rs_predict_options *question = request->question;
    const uint64_t *sizes = (const uint64_t *)question->sizes->data;
    rs_placement_request requested = {
        .nodes = nodes, .ranks_per_node = request->setup->ranks_per_node, .map_by = question->map_by};
    bool may_merge = question->sizes->len > 1 && !question->group_size && !question->group_stride;
    g_autoptr(rs_placement) placement = may_merge ? rs_placement_new(request->setup->document, requested, NULL) : NULL;
    int count = 0;
    for (guint i = 0; i < question->sizes->len; i++) {
        if (i == 0 || !placement ||
            rs_operation_bytes(request, placement->ranks, sizes[i]) !=
                rs_operation_bytes(request, placement->ranks, sizes[i - 1]))
            jobs[count++] = (job){.nodes = nodes, .sizes = &sizes[i]};
        jobs[count - 1].size_count++;
    }
    return count;
}

gboolean rs_run_prediction_jobs(const rs_experiment_request *request, rs_predictions *result, GError **error) {
    const GArray *nodes = request->question->nodes, *sizes = request->question->sizes;
    int most_threads = request->options.plain ? 1 : CLAMP(MOST_NODES_AT_ONCE / most_nodes(request), 1, MOST_THREADS);
    g_autofree job *jobs = g_new0(job, (gsize)nodes->len * sizes->len);
    int count = 0;
    for (guint i = 0; i < nodes->len; i++)
        count += list_jobs(request, (int)g_array_index(nodes, uint64_t, i), jobs + count);
    g_autoptr(GTimer) timer = g_timer_new();
    job_list list = {.request = request,
                     .result = result,
                     .jobs = jobs,
                     .count = count,
                     .threads = MIN(most_threads, rs_usable_cores()),
                     .timer = timer};
    for (int i = 0; i < count; i++) jobs[i].found = rs_predictions_like(result);
    rs_run_in_threads(&(rs_threaded_jobs){
        .count = count, .most_threads = list.threads, .self = &list, .work = run_job, .poll = poll_jobs});
    collect_rows(&list);
    bool is_whole = list.collected == count;
    if (!is_whole) g_propagate_error(error, g_steal_pointer(&jobs[list.collected].error));
    for (int i = 0; i < count; i++) {
        g_clear_error(&jobs[i].error);
        rs_predictions_clear(&jobs[i].found);
    }
    return is_whole;
}
