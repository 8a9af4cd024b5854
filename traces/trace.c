#include "traces/trace.h"

#include "text/input.h"
#include "text/words.h"
#include "traces/catalogue_text.h"

#include <string.h>
#include <unistd.h>

static bool read_at(const rs_trace *self, uint64_t offset, void *to, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t got = pread(self->descriptor, (char *)to + done, bytes - done, (off_t)(offset + done));
        if (got <= 0) return false;
        done += (size_t)got;
    }
    return true;
}

static gboolean read_catalogue(rs_trace *self, uint64_t bytes, GError **error) {
    g_autofree char *text = g_try_malloc0(bytes + 1);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_autoptr(GError) problem = NULL;
    bool is_valid = text && read_at(self, self->catalogue_offset, text, bytes) && strlen(text) == bytes && bytes > 0;
    guint lanes_lines = 0;
    for (char *line = text, *end = NULL; is_valid && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        lanes_lines += g_str_has_prefix(line, "lanes ");
        is_valid = rs_split_words(line, words, &problem) && words->len > 0 &&
                   rs_catalogue_read_line(self->catalogue, (char **)words->pdata, true, &problem);
    }
    return (is_valid && lanes_lines > 0 && lanes_lines == (guint)self->catalogue->ranks) ||
           rs_refuse(error, "the catalogue at byte %" G_GUINT64_FORMAT " is damaged%s%s; copy the file again",
                     self->catalogue_offset, problem ? ": " : "", problem ? problem->message : "");
}

static gboolean read_header_and_trailer(rs_trace *self, GError **error) {
    char first_line[sizeof RS_TRACE_MAGIC + 8] = "";
    struct {
        uint64_t catalogue_offset;
        char mark[sizeof RS_TRACE_END_MARK - 1];
    } trailer;
    G_STATIC_ASSERT(sizeof trailer == RS_TRAILER_BYTES);
    off_t length = lseek(self->descriptor, 0, SEEK_END);
    if (read_at(self, 0, first_line, sizeof first_line - 1) &&
        !rs_check_trace_format(g_strdelimit(first_line, "\n", '\0') + strlen(RS_TRACE_MAGIC), error))
        return FALSE;
    uint64_t end = (uint64_t)length - sizeof trailer;
    if (length < (off_t)sizeof trailer || !read_at(self, end, &trailer, sizeof trailer) ||
        memcmp(trailer.mark, RS_TRACE_END_MARK, sizeof trailer.mark) != 0)
        return rs_refuse(error,
                         "is truncated: it stops at byte %ld, before its catalogue ends; copy or record it again",
                         (long)length);
    self->catalogue_offset = GUINT64_FROM_LE(trailer.catalogue_offset);
    return read_catalogue(self, end - MIN(self->catalogue_offset, end), error);
}

rs_trace *rs_trace_from_descriptor(int descriptor, const char *name, GError **error) {
    g_autoptr(rs_trace) self = g_new(rs_trace, 1);
    *self = (rs_trace){.name = g_strdup(name), .catalogue = rs_catalogue_new(), .descriptor = descriptor};
    if (read_header_and_trailer(self, error)) return g_steal_pointer(&self);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

void rs_trace_free(rs_trace *trace) {
    close(trace->descriptor);
    rs_catalogue_free(trace->catalogue);
    g_free(trace->name);
    g_free(trace);
}

/* Chunks must follow each other forward through the file, so a damaged link cannot make a loop. The buffer is padded
 * with zeros, as rs_decode_step() requires. */
G_GNUC_NO_INLINE static bool read_chunk(rs_lane_reader *self) {
    uint64_t header[2], offset = self->next_chunk, limit = self->trace->catalogue_offset;
    if (offset + sizeof header > limit || !read_at(self->trace, offset, header, sizeof header)) return false;
    uint64_t bytes = GUINT64_FROM_LE(header[1]);
    self->next_chunk = GUINT64_FROM_LE(header[0]);
    if (bytes == 0 || bytes > limit - offset - sizeof header || (self->next_chunk && self->next_chunk <= offset))
        return false;
    self->next = self->chunk = g_realloc(self->chunk, bytes + RS_MOST_STEP_BYTES);
    self->end = self->chunk + bytes;
    memset(self->chunk + bytes, 0, RS_MOST_STEP_BYTES);
    return read_at(self->trace, offset + sizeof header, self->chunk, bytes);
}

const rs_trace_step *rs_next_step(rs_lane_reader *reader, GError **error) {
    const rs_catalogue *catalogue = reader->trace->catalogue;
    if (G_UNLIKELY(reader->next == reader->end)) {
        if (reader->steps == 0)
            reader->next_chunk = g_array_index(catalogue->rank_details[reader->rank].lanes, uint64_t, reader->index);
        if (!reader->next_chunk) return NULL;
        if (!read_chunk(reader)) reader->next = NULL;
    }
    reader->steps++;
    rs_trace_step *step =
        reader->next ? rs_decode_step(&reader->coder, &reader->next, reader->end, catalogue, reader->rank) : NULL;
    if (G_LIKELY(step)) {
        if (!catalogue->place_name) step->place = (int64_t)reader->steps;
        return step;
    }
    reader->next = NULL;
    return rs_refuse_null(error, "%s: step %" G_GUINT64_FORMAT " of rank %d, lane %d, is damaged; copy the file again",
                          reader->trace->name, reader->steps, reader->rank, reader->index);
}

bool rs_read_step(rs_lane_reader *reader, rs_trace_step *step, GError **error) {
    const rs_trace_step *next = rs_next_step(reader, error);
    if (next) *step = *next;
    return next != NULL;
}

void rs_lane_reader_clear(rs_lane_reader *reader) {
    rs_step_coder_clear(&reader->coder);
    g_clear_pointer(&reader->chunk, g_free);
}

char *rs_trace_locate(const rs_trace *trace, int rank, int lane, int64_t place) {
    const rs_catalogue *catalogue = trace->catalogue;
    int label = catalogue->rank_details[rank].file;
    const char *file = label ? catalogue->labels->pdata[label] : trace->name, *name = catalogue->place_name;
    if (!name) return g_strdup_printf("%s, step %" G_GINT64_FORMAT " of rank %d, lane %d", file, place, rank, lane);
    if (strcmp(name, "line") == 0) return g_strdup_printf("%s:%" G_GINT64_FORMAT, file, place);
    return g_strdup_printf("%s, %s %" G_GINT64_FORMAT, file, name, place);
}
