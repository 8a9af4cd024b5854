/* Independent jobs in threads, on all the cores that the process may use. No thread outlives the call. */
#pragma once

#include <glib.h>

typedef struct rs_threaded_jobs {
    int count;
    int most_threads; /* 0 for one on each core */
    void *self;
    /** Do one job, in another thread that has the caller's locale. */
    void (*work)(void *self, int job);
    /** Called in the caller's thread several times a second, with the number of jobs that have ended. */
    void (*poll)(void *self, int ended);
} rs_threaded_jobs;

/** Where the system refuses to start any thread, the caller does the jobs itself. */
void rs_run_in_threads(const rs_threaded_jobs *jobs);
