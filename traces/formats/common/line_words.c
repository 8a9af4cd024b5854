#include "traces/formats/common/line_words.h"

#include "text/words.h"

#include <string.h>

void rs_line_words_clear(rs_line_words *line) {
    g_clear_pointer(&line->other_words, g_ptr_array_unref);
}

/* That leaves out control characters, quotes, the sign of a comment, and all that is not ASCII. */
static bool is_plain(char c) {
    return (signed char)c > '#';
}

/* Split the line that the text begins with. @return its length with its LF, or 0 if it is not a plain line. */
static size_t split_plain_line(rs_line_words *line) {
    char *c = line->text, **word = line->words = line->plain_words;
    for (;; *c++ = '\0') {
        if (is_plain(*c)) *word++ = c;
        while (is_plain(*c)) c++;
        if (*c != ' ' && *c != '\t') break;
    }
    if (*c != '\n') return 0;
    *c = '\0';
    *word = NULL;
    return (size_t)(c + 1 - line->text);
}

bool rs_read_line_words(rs_source *source, rs_line_words *line, GError **error) {
    const char *data = NULL;
    if (rs_source_peek(source, sizeof line->text, &data) >= sizeof line->text) {
        memcpy(line->text, data, sizeof line->text);
        line->text[sizeof line->text - 1] = '\0';
        size_t length = split_plain_line(line);
        if (length > 0) {
            rs_source_skip(source, length);
            source->line++;
            return true;
        }
    }
    char *text = rs_source_line(source);
    if (!line->other_words) line->other_words = g_ptr_array_new();
    if (!text || !rs_split_words(text, line->other_words, error)) return false;
    line->words = (char **)line->other_words->pdata;
    return true;
}
