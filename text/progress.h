/* One line on stderr that says how long work is going. It shows only on a terminal, and after the first second. */
#pragma once

#include <glib.h>

/** Cheap enough to call thousands of times a second. */
void rs_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);

/** Take the line away. Whatever writes to the terminal calls this first. */
void rs_progress_clear(void);

/** Show no more, since the terminal is another's. */
void rs_progress_stop(void);
