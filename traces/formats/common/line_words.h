/* Reads a text trace as lines of words. A trace has millions of lines, nearly all of them short and plain, so those are
 * split and their numbers read in one pass over the bytes. Whatever else comes goes to the functions of text/. */
#pragma once

#include "text/source.h"

#include <stdbool.h>

enum { RS_LONGEST_PLAIN_LINE = 128 };

/* All zeros is a valid one. */
typedef struct rs_line_words {
    char **words; /* of the last line, followed by NULL; the caller may change their text */

    char text[RS_LONGEST_PLAIN_LINE];
    char *plain_words[RS_LONGEST_PLAIN_LINE / 2 + 1];
    GPtrArray *other_words;
} rs_line_words;

void rs_line_words_clear(rs_line_words *line);

/** Read the next line, as rs_source_line() and then rs_split_words() would. The words last until the next call.
 *  @return false after the last line, or false with @p error, which does not name the place, if it cannot be split. */
bool rs_read_line_words(rs_source *source, rs_line_words *line, GError **error);

/** @return the value of @p word if it is just a few decimal digits, or else -1. */
static inline int64_t rs_plain_number(const char *word) {
    enum { MOST_DIGITS = 18 };
    uint64_t value = 0;
    size_t digits = 0;
    for (; word[digits] >= '0' && word[digits] <= '9'; digits++) value = 10 * value + (uint64_t)(word[digits] - '0');
    return digits > 0 && digits <= MOST_DIGITS && !word[digits] ? (int64_t)value : -1;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rs_line_words, rs_line_words_clear)
