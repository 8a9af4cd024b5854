#include "text/source.h"

#include "text/file_guard.h"
#include "text/input.h"
#include "text/progress.h"
#include "text/whole_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16, LONGEST_LINE = 1 << 26 };

#ifdef RS_HAVE_ZLIB
#include <zlib.h>

static gboolean open_file(rs_source *self, GError **error) {
    self->file = gzopen(self->path, "rbe");
    self->is_zipped = self->file && !gzdirect(self->file);
    return self->file || rs_refuse(error, "%s: cannot be read: %s", self->path, g_strerror(errno));
}

static size_t read_block(rs_source *self, char *to, size_t bytes) {
    int got = gzread(self->file, to, (unsigned)MIN(bytes, LONGEST_LINE)), code = Z_OK;
    if (got <= 0) gzerror(self->file, &code);
    if (code == Z_ERRNO)
        rs_refuse(&self->problem, "%s: cannot be read: %s", self->path, g_strerror(errno));
    else if (code != Z_OK)
        rs_refuse(&self->problem, "%s: the gzip data is %s at byte %ld; copy the file again", self->path,
                  code == Z_BUF_ERROR ? "truncated" : "damaged", (long)gzoffset(self->file));
    return (size_t)MAX(got, 0);
}

static void close_file(rs_source *self) {
    if (self->file) gzclose(self->file);
    self->file = NULL;
}

#else

static gboolean open_file(rs_source *self, GError **error) {
    const char *start = NULL;
    self->file = fopen(self->path, "rbe");
    if (!self->file) return rs_refuse(error, "%s: cannot be read: %s", self->path, g_strerror(errno));
    return rs_source_peek(self, 2, &start) < 2 || memcmp(start, "\x1f\x8b", 2) != 0 ||
           rs_refuse(error, "%s: is gzipped, and ranksim was built without zlib; unzip it, or build with zlib1g-dev",
                     self->path);
}

static size_t read_block(rs_source *self, char *to, size_t bytes) {
    size_t got = fread(to, 1, bytes, self->file);
    if (ferror(self->file)) rs_refuse(&self->problem, "%s: cannot be read: %s", self->path, g_strerror(errno));
    return got;
}

static void close_file(rs_source *self) {
    if (self->file) fclose(self->file);
    self->file = NULL;
}

#endif

rs_source *rs_source_open(const char *path, GError **error) {
    g_autoptr(rs_source) self = g_new(rs_source, 1);
    *self = (rs_source){.path = g_strdup(path), .buffer = g_malloc(BLOCK_BYTES + 1), .capacity = BLOCK_BYTES};
    return open_file(self, error) ? g_steal_pointer(&self) : NULL;
}

rs_source *rs_source_open_text(const char *path, GError **error) {
    g_autoptr(rs_source) self = rs_source_open(path, error);
    const char *start = NULL;
    if (!self || rs_source_peek(self, 3, &start) < 3) return g_steal_pointer(&self);
    if (memcmp(start, "\xef\xbb\xbf", 3) == 0) {
        rs_source_skip(self, 3);
    } else if (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0) {
        close_file(self);
        g_free(self->buffer);
        self->buffer = rs_read_text(path, error);
        if (!self->buffer) return NULL;
        self->end = self->capacity = strlen(self->buffer);
    }
    return g_steal_pointer(&self);
}

void rs_source_free(rs_source *source) {
    close_file(source);
    g_clear_error(&source->problem);
    g_free(source->buffer);
    g_free(source->path);
    g_free(source);
}

size_t rs_source_peek(rs_source *source, size_t wanted, const char **data) {
    while (source->end - source->begin < wanted && source->file) {
        memmove(source->buffer, source->buffer + source->begin, source->end - source->begin);
        source->end -= source->begin;
        source->begin = 0;
        if (source->end == source->capacity) source->buffer = g_realloc(source->buffer, (source->capacity *= 2) + 1);
        size_t got = read_block(source, source->buffer + source->end, source->capacity - source->end);
        source->end += got;
        rs_progress("ranksim: reading %s: %.0f MB", source->path, (double)(source->bytes_read += got) / 1e6);
        if (got == 0 || source->problem) close_file(source);
    }
    *data = source->buffer + source->begin;
    return source->end - source->begin;
}

void rs_source_skip(rs_source *source, size_t bytes) {
    /* A file that was only peeked at, to learn its format, is no input. */
    if (source->offset == 0) rs_note_input(source->path);
    source->begin += bytes;
    source->offset += bytes;
}

static void replace_no_break_spaces(char *line) {
    for (char *space = line; (space = strstr(space, "\xc2\xa0"));) space[0] = space[1] = ' ';
}

char *rs_source_line(rs_source *source) {
    const char *data = NULL;
    size_t length = 0, have = rs_source_peek(source, 2, &data);
    if (have == 0 || source->problem) return NULL;
    source->line++;
    while (length < have && length < LONGEST_LINE && data[length] && data[length] != '\n' && data[length] != '\r')
        if (++length + 2 > have) have = rs_source_peek(source, length + 2, &data);
    if (!source->problem && length < have && data[length] != '\n' && data[length] != '\r')
        rs_refuse(&source->problem, "%s:%" G_GINT64_FORMAT ": is not a line of text; the file may be damaged",
                  source->path, source->line);
    if (source->problem) return NULL;
    char *line = source->buffer + source->begin;
    size_t ending = length + 1 < have && line[length] == '\r' && line[length + 1] == '\n' ? 2 : length < have;
    rs_source_skip(source, length + ending);
    line[length] = '\0';
    replace_no_break_spaces(line);
    return line;
}

gboolean rs_source_check(const rs_source *source, GError **error) {
    return !source->problem || rs_refuse(error, "%s", source->problem->message);
}

gboolean rs_source_blame_line(const rs_source *source, GError **error) {
    g_prefix_error(error, "%s:%" G_GINT64_FORMAT ": ", source->path, source->line);
    if (source->problem) g_clear_error(error);
    rs_source_check(source, error);
    return FALSE;
}

char *rs_source_whole_text(const char *path, GError **error) {
    g_autoptr(rs_source) source = rs_is_special_file(path) ? NULL : rs_source_open(path, NULL);
    if (!source || !source->is_zipped) return rs_read_text(path, error);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *line; text->len < RS_LONGEST_TEXT && (line = rs_source_line(source));)
        g_string_append_c(g_string_append(text, line), '\n');
    if (text->len >= RS_LONGEST_TEXT)
        rs_refuse(&source->problem, "%s: is over 16 MiB when unzipped; name the right file", path);
    return rs_source_check(source, error) ? g_utf8_make_valid(text->str, -1) : NULL;
}
