/* Reading what people write, and refusing it helpfully. */
#pragma once

#include <glib.h>

/** Set @p error to a message about bad input. @return FALSE. */
gboolean rs_refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/** The same, for a function that returns a pointer. */
#define rs_refuse_null(error, ...) (rs_refuse(error, __VA_ARGS__), NULL)

enum { RS_LONGEST_TEXT = 16 << 20 };

/** Read a text file of up to 16 MiB as UTF-8 with plain newlines, however it was saved. */
char *rs_read_text(const char *path, GError **error);

/** The same, without the zero bytes that a log gets when several nodes write to it. */
char *rs_read_job_log(const char *path, GError **error);

/** The position of @p word in the NULL-terminated @p choices, or -1. Case is ignored, and '_' is the same as '-'. */
int rs_find_word(const char *word, const char *const *choices);

/** The way out for a @p word that is not among @p choices: the nearest of them, or else all of them. */
char *rs_suggest(const char *word, const char *const *choices);

/** rs_find_word(), which refuses an unknown word as not being "a @p what". */
int rs_choose_word(const char *word, const char *const *choices, const char *what, GError **error);

/** Read a whole number from @p least to @p most, leaving @p value untouched on failure. */
gboolean rs_parse_int(const char *text, int least, int most, int *value, GError **error);

/** The N of a name such as "gpuN", or -1 if @p name is not @p prefix followed by a plain number. */
int rs_numbered_name(const char *name, const char *prefix);
