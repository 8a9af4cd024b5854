/* Opening a trace of any format. Each foreign one is recognised by its first bytes, and converted to ours. */
#pragma once

#include "traces/writer.h"

typedef struct rs_trace_request {
    const char *name; /* a file, a folder or a prefix */
    int ranks;        /* that the user asks for; or 0 */
    double flop_rate; /* of a core, for traces that count operations instead of time */
} rs_trace_request;

rs_trace *rs_trace_open(rs_trace_request request, GError **error);

typedef struct rs_conversion {
    rs_trace_request request;
    char **files; /* those of this format that the name stands for, in natural order */
    guint file_count;
    rs_trace_writer *writer;
    rs_catalogue *catalogue;
} rs_conversion;

/* The start of a file, unzipped. A zero byte follows it. */
typedef struct rs_head {
    const char *bytes;
    size_t length;
    const char *first_words; /* where the text goes on after any blank lines and comments */
} rs_head;

typedef struct rs_format {
    const char *title;
    const char *place_name;
    bool has_several_files;
    bool (*recognises)(rs_head head);
    gboolean (*convert)(rs_conversion *job, GError **error);
} rs_format;

/* Where a folder holds several kinds of file, the first in this list wins. The last have the vaguest signs. */
/* clang-format off */
#define RS_FORMATS(X) \
    X(rs_otf2_format) \
    X(rs_kineto_format) \
    X(rs_compact_format) \
    X(rs_text_format) \
    X(rs_training_format) \
    X(rs_goal_format) \
    X(rs_chakra_format) \
    X(rs_simgrid_index_format) \
    X(rs_simgrid_format)
/* clang-format on */

#define RS_DECLARE_FORMAT(name) extern const rs_format name;
RS_FORMATS(RS_DECLARE_FORMAT)

/** Say that the steps of @p rank come from the file @p path. */
void rs_note_rank_file(rs_conversion *job, int rank, const char *path);
