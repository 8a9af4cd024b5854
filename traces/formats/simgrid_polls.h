/* Which of a SimGrid trace's tests succeeded. A line for MPI_Test does not say, but a request that was tested and is
 * never waited for must have ended in its last test. A reading ahead finds those lines. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* One rank's tests. It begins as zeros. */
typedef struct rs_polls {
    GHashTable *requests;  /* by "source target tag" */
    GHashTable *successes; /* a set of lines */
} rs_polls;

/** Take in the rank's next line, whose @p words are the rank, the action and its arguments. */
void rs_polls_read(rs_polls *polls, int64_t line, char *const *words);

/** Call this after the last line. */
void rs_polls_finish(rs_polls *polls);

bool rs_poll_succeeded(const rs_polls *polls, int64_t line);
void rs_polls_clear(void *polls);
