#include "scenario/threads.h"

#include "scenario/cores.h"

#include <locale.h>

enum { POLL_MICROSECONDS = 20000 };

typedef struct job_queue {
    const rs_threaded_jobs *jobs;
    locale_t locale;
    int next; /* the first job that no thread has taken; atomic */
    GAsyncQueue *endings;
} job_queue;

static void *take_jobs(void *data) {
    job_queue *queue = data;
    uselocale(queue->locale);
    for (int job; (job = g_atomic_int_add(&queue->next, 1)) < queue->jobs->count;) {
        queue->jobs->work(queue->jobs->self, job);
        g_async_queue_push(queue->endings, queue);
    }
    return NULL;
}

void rs_run_in_threads(const rs_threaded_jobs *jobs) {
    g_autoptr(GAsyncQueue) endings = g_async_queue_new();
    job_queue queue = {.jobs = jobs, .locale = uselocale((locale_t)0), .endings = endings};
    int wanted = MIN(jobs->count, jobs->most_threads ? jobs->most_threads : rs_usable_cores()), started = 0;
    g_autofree GThread **threads = g_new(GThread *, wanted);
    while (started < wanted && (threads[started] = g_thread_try_new("ranksim", take_jobs, &queue, NULL))) started++;
    if (started == 0) take_jobs(&queue);
    for (int ended = 0; ended < jobs->count;) {
        jobs->poll(jobs->self, ended);
        ended += g_async_queue_timeout_pop(endings, POLL_MICROSECONDS) != NULL;
    }
    while (started > 0) g_thread_join(threads[--started]);
}
