#include "text/progress.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FIRST_DELAY = G_USEC_PER_SEC, INTERVAL = G_USEC_PER_SEC / 10, USUAL_COLUMNS = 80 };

typedef enum display_state {
    OFF,     /* not enabled, stopped, or without a terminal */
    ENABLED, /* no work has reported progress yet */
    RUNNING,
} display_state;

static _Atomic display_state state;
static _Atomic gint64 next_time; /* on the monotonic clock, in microseconds */
static atomic_bool is_shown, may_log;

void rs_enable_progress(void) {
    state = ENABLED;
    may_log = true;
}

static bool is_due(void) {
    if (state == OFF) return false;
    gint64 now = g_get_monotonic_time();
    if (state == ENABLED) {
        next_time = now + FIRST_DELAY;
        state = isatty(STDERR_FILENO) ? RUNNING : OFF;
        return false;
    }
    if (now < next_time) return false;
    next_time = now + INTERVAL;
    return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

void rs_progress(const char *format, ...) {
    if (!is_due()) return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct winsize size = {0};
    int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
    fprintf(stderr, "\r%.*s\033[K", columns - 1, text); /* A line that wrapped could not be erased. */
    is_shown = true;
}

void rs_progress_clear(void) {
    if (!is_shown) return;
    is_shown = false;
    fputs("\r\033[K", stderr);
}

void rs_log_progress(const char *format, ...) {
    if (!may_log) return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    rs_progress_clear();
    fprintf(stderr, "ranksim: %s\n", text);
}

void rs_progress_stop(void) {
    may_log = false;
    if (state == OFF) return;
    state = OFF;
    is_shown = false;
}
