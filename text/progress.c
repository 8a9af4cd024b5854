#include "text/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FIRST_DELAY = G_USEC_PER_SEC, INTERVAL = G_USEC_PER_SEC / 10, USUAL_COLUMNS = 80 };

static gint64 next_time; /* 0 before the first call */
static gboolean is_shown;

static gboolean is_due(void) {
    if (next_time == G_MAXINT64) return FALSE;
    gint64 now = g_get_monotonic_time();
    if (next_time == 0) next_time = isatty(STDERR_FILENO) ? now + FIRST_DELAY : G_MAXINT64;
    if (now < next_time) return FALSE;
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
    fprintf(stderr, "\r%.*s\033[K", columns - 1, text); /* a line that wraps could not be taken away */
    is_shown = TRUE;
}

void rs_progress_clear(void) {
    if (is_shown) fputs("\r\033[K", stderr);
    is_shown = FALSE;
}

void rs_progress_stop(void) {
    next_time = G_MAXINT64;
    is_shown = FALSE;
}
