#include "text/input.h"

#include "text/file_guard.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = 64 };

gboolean rs_refuse(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(g_quark_from_static_string("rs-bad-input"), 0, format, arguments));
    va_end(arguments);
    return FALSE;
}

static gboolean read_bytes(const char *path, GString *bytes, GError **error) {
    FILE *file = fopen(path, "rbe");
    if (!file) return rs_refuse(error, "%s: cannot be read: %s", path, g_strerror(errno));
    rs_note_input(path);
    char block[BUFSIZ];
    for (size_t got = 0; bytes->len <= RS_LONGEST_TEXT && (got = fread(block, 1, sizeof block, file)) > 0;)
        g_string_append_len(bytes, block, (gssize)got);
    int problem = ferror(file) ? errno : 0;
    fclose(file);
    if (problem) return rs_refuse(error, "%s: cannot be read: %s", path, g_strerror(problem));
    return bytes->len <= RS_LONGEST_TEXT || rs_refuse(error, "%s: is larger than the limit of 16 MiB", path);
}

static bool is_utf16(const GString *bytes) {
    return g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff");
}

/* @return NULL for a file that is not text. */
static char *decode(const GString *bytes) {
    const char *data = bytes->str, *encoding = NULL;
    if (is_utf16(bytes))
        encoding = "UTF-16";
    else if (strlen(data) != bytes->len)
        return NULL;
    else if (!g_utf8_validate(data, -1, NULL))
        encoding = "WINDOWS-1252";
    if (encoding) return g_convert(data, (gssize)bytes->len, "UTF-8", encoding, NULL, NULL, NULL);
    return g_strdup(g_str_has_prefix(data, "\xef\xbb\xbf") ? data + 3 : data);
}

static char *text_of(const char *path, const GString *bytes, GError **error) {
    char *text = decode(bytes), *out = text;
    if (!text) return rs_refuse_null(error, "%s: is not a text file; save it as UTF-8", path);
    for (const char *in = text; *in; in++) {
        if (g_str_has_prefix(in, "\xc2\xa0")) { /* the no-break space of text pasted from a web page */
            *out++ = ' ';
            in++;
        } else if (*in != '\r') {
            *out++ = *in;
        } else if (in[1] != '\n') {
            *out++ = '\n';
        }
    }
    *out = '\0';
    return text;
}

char *rs_read_text(const char *path, GError **error) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    return read_bytes(path, bytes, error) ? text_of(path, bytes, error) : NULL;
}

char *rs_read_job_log(const char *path, GError **error) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (!read_bytes(path, bytes, error)) return NULL;
    bool keeps_zeros = is_utf16(bytes);
    gsize kept = 0;
    for (gsize i = 0; i < bytes->len; i++)
        if (bytes->str[i] || keeps_zeros) bytes->str[kept++] = bytes->str[i];
    return text_of(path, g_string_truncate(bytes, kept), error);
}

static int folded(char letter) {
    return letter == '_' ? '-' : g_ascii_isupper(letter) ? letter - 'A' + 'a' : letter;
}

/* Levenshtein's distance. */
static int distance(const char *a, const char *b) {
    int row[LONGEST_WORD + 1], length = (int)strlen(b);
    if (length > LONGEST_WORD || strlen(a) > LONGEST_WORD) return LONGEST_WORD;
    for (int j = 0; j <= length; j++) row[j] = j;
    for (; *a; a++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int replace = diagonal + (folded(*a) != folded(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replace, 1 + MIN(row[j], row[j - 1]));
        }
    }
    return row[length];
}

int rs_find_word(const char *word, const char *const *choices) {
    for (int i = 0; choices[i]; i++) {
        const char *own = word, *other = choices[i];
        for (; *own && (*own == *other || folded(*own) == folded(*other)); own++) other++;
        if (!*own && !*other) return i;
    }
    return -1;
}

char *rs_suggest(const char *word, const char *const *choices) {
    const char *nearest = NULL;
    int least = 2 + (int)MIN(strlen(word), 12) / 4;
    for (const char *const *choice = choices; *choice; choice++) {
        int edits = distance(word, *choice);
        if (edits >= least) continue;
        least = edits;
        nearest = *choice;
    }
    if (nearest) return g_strdup_printf("did you mean \"%s\"?", nearest);
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    return g_strconcat("choose from ", all, NULL);
}

int rs_choose_word(const char *word, const char *const *choices, const char *what, GError **error) {
    int index = rs_find_word(word, choices);
    if (index >= 0) return index;
    g_autofree char *advice = rs_suggest(word, choices);
    rs_refuse(error, "\"%s\" is not a %s; %s", word, what, advice);
    return -1;
}

gboolean rs_parse_int(const char *text, int least, int most, int *value, GError **error) {
    gint64 number = 0;
    if (!g_ascii_string_to_signed(text, 10, least, most, &number, NULL))
        return rs_refuse(error, "\"%s\" is not a whole number from %d to %d", text, least, most);
    *value = (int)number;
    return TRUE;
}

int rs_numbered_name(const char *name, const char *prefix) {
    if (!g_str_has_prefix(name, prefix)) return -1;
    const char *digits = name + strlen(prefix);
    int number = -1;
    if (g_ascii_isdigit(digits[0]) && (digits[0] != '0' || !digits[1]))
        rs_parse_int(digits, 0, G_MAXINT, &number, NULL);
    return number;
}
