/* A progress line on stderr for long work. It shows only on a terminal, in the foreground, and after the first second.
 * Until the command line calls rs_enable_progress(), the other functions do nothing. Any thread may call them. */
#pragma once

#include <glib.h>

/** Allow the progress line. Call it before any other thread starts. */
void rs_enable_progress(void);

/** Replace the line, at most ten times a second. It is cheap enough to call thousands of times a second. */
void rs_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);

/** Print a line that stays, after "ranksim: ", whether or not stderr is a terminal. */
void rs_log_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);

/** Erase the line. Whatever writes to the terminal calls this first. */
void rs_progress_clear(void);

/** Show no more progress, and leave the screen as it is, because another process now has the terminal. */
void rs_progress_stop(void);
