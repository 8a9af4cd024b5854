/* Reading a file of any length, a piece or a line at a time, whether it is gzipped or not. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct rs_source {
    char *path;
    uint64_t offset; /* of the next byte, after unzipping */
    int64_t line;    /* the number of the last one read */
    gboolean is_zipped;

    void *file;
    char *buffer;
    size_t begin, end, capacity;
    GError *problem;
    size_t bytes_read;
} rs_source;

rs_source *rs_source_open(const char *path, GError **error);
/** As that, but past any byte-order mark, and with UTF-16 turned into UTF-8. */
rs_source *rs_source_open_text(const char *path, GError **error);
void rs_source_free(rs_source *source);

/** Look at the next @p wanted bytes or more; there are fewer only at the end. They last until the next call. */
size_t rs_source_peek(rs_source *source, size_t wanted, const char **data);
void rs_source_skip(rs_source *source, size_t bytes);

/** The next line, without its ending; NULL after the last. The caller may change it, and it lasts until the next. */
char *rs_source_line(rs_source *source);

/** An unreadable or cut-off file just seems to end. @return FALSE if that has happened. */
gboolean rs_source_check(const rs_source *source, GError **error);

/** Put "FILE:LINE: " before @p error, unless the file itself is at fault. @return FALSE. */
gboolean rs_source_blame_line(const rs_source *source, GError **error);

/** As rs_read_text(), for a file that may be gzipped. */
char *rs_source_whole_text(const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_source, rs_source_free)
