#include "traces/formats/simgrid.h"

#include "text/input.h"
#include "text/source.h"
#include "text/words.h"
#include "traces/formats/common/line_words.h"
#include "traces/formats/common/mpi_calls.h"
#include "traces/formats/simgrid_tests.h"

#include <string.h>

enum { SIMGRID_ANY_SOURCE = -555, SIMGRID_ANY_TAG = -444, SIMGRID_NO_PEER = -666, SIMGRID_UNDEFINED = -333 };

/* The size of each datatype, by its number: 0 is double, 1 int, 2 char, 3 short, 4 long, 5 float, 6 byte, and so on. */
static const int type_bytes[] = {8, 4,  1, 2,  8,  4, 1,  8,  1, 1,  2,  4,  8,  8,  16, 4, 1,  1,  2, 4,
                                 8, 1,  2, 4,  8,  8, 16, 32, 8, 8,  8,  16, 16, 8,  8,  8, 16, 16, 4, 4,
                                 8, 16, 8, 16, 16, 4, 2,  4,  8, 16, 32, 1,  8,  16, 32, 0, 0,  1,  8, 8};

enum { LARGEST_TYPE_BYTES = 32 };

/* Sendrecv's line gives no tags, and so it has a context of its own. */
enum { SENDRECV_CONTEXT = 1 };

typedef enum action_kind {
    NOTHING,
    INIT,
    FINALIZE,
    COMPUTE,
    SLEEP,
    SEND,
    RECEIVE,
    SENDRECV,
    WAIT,
    TEST,
    WAITALL,
    COLLECTIVE
} action_kind;

/* An action's arguments have a letter each, and those after a bar may be left out.
 *
 *   c  a count     v  a count for each rank   t  a datatype
 *   p  a target    P  a source                g  a tag
 *   r  the root    f  flops or seconds        _  an argument that is ignored
 *
 * C, V and T are like c, v and t, for the other side of the call. Their values are not used. */
typedef struct action {
    const char *name, *arguments;
    action_kind kind;
    rs_collective_kind collective;
    bool background, synchronous, is_buffered;
} action;

static const action actions[] = {
    {.name = "init", .arguments = "|_", .kind = INIT},
    {.name = "finalize", .arguments = "", .kind = FINALIZE},
    {.name = "comm_size", .arguments = "|_", .kind = NOTHING},
    {.name = "comm_split", .arguments = "|___", .kind = NOTHING},
    {.name = "comm_dup", .arguments = "|_", .kind = NOTHING},
    {.name = "location", .arguments = "__", .kind = NOTHING},
    {.name = "compute", .arguments = "f", .kind = COMPUTE},
    {.name = "sleep", .arguments = "f", .kind = SLEEP},
    {.name = "send", .arguments = "pgc|t", .kind = SEND},
    {.name = "ssend", .arguments = "pgc|t", .kind = SEND, .synchronous = true},
    {.name = "bsend", .arguments = "pgc|t", .kind = SEND, .is_buffered = true},
    {.name = "isend", .arguments = "pgc|t", .kind = SEND, .background = true},
    {.name = "issend", .arguments = "pgc|t", .kind = SEND, .synchronous = true, .background = true},
    {.name = "recv", .arguments = "Pgc|t", .kind = RECEIVE},
    {.name = "irecv", .arguments = "Pgc|t", .kind = RECEIVE, .background = true},
    {.name = "sendrecv", .arguments = "cpCP|tT", .kind = SENDRECV},
    {.name = "wait", .arguments = "Ppg", .kind = WAIT},
    {.name = "test", .arguments = "Ppg", .kind = TEST},
    {.name = "waitall", .arguments = "|_", .kind = WAITALL},
    {.name = "barrier", .arguments = "", .kind = COLLECTIVE, .collective = RS_BARRIER},
    {.name = "bcast", .arguments = "c|rt", .kind = COLLECTIVE, .collective = RS_BCAST},
    {.name = "reduce", .arguments = "cf|rt", .kind = COLLECTIVE, .collective = RS_REDUCE},
    {.name = "allreduce", .arguments = "cf|t", .kind = COLLECTIVE, .collective = RS_ALLREDUCE},
    {.name = "scan", .arguments = "cf|t", .kind = COLLECTIVE, .collective = RS_SCAN},
    {.name = "exscan", .arguments = "cf|t", .kind = COLLECTIVE, .collective = RS_EXSCAN},
    {.name = "gather", .arguments = "cC|rtT", .kind = COLLECTIVE, .collective = RS_GATHER},
    {.name = "gatherv", .arguments = "cV|rtT", .kind = COLLECTIVE, .collective = RS_GATHER},
    {.name = "scatter", .arguments = "Cc|rTt", .kind = COLLECTIVE, .collective = RS_SCATTER},
    {.name = "scatterv", .arguments = "vC|rtT", .kind = COLLECTIVE, .collective = RS_SCATTER},
    {.name = "allgather", .arguments = "cC|tT", .kind = COLLECTIVE, .collective = RS_ALLGATHER},
    {.name = "allgatherv", .arguments = "Cv|TtV", .kind = COLLECTIVE, .collective = RS_ALLGATHER},
    {.name = "alltoall", .arguments = "cC|tT", .kind = COLLECTIVE, .collective = RS_ALLTOALL},
    {.name = "alltoallv", .arguments = "_v_V|tT", .kind = COLLECTIVE, .collective = RS_ALLTOALL},
    {.name = "reducescatter", .arguments = "vf|t", .kind = COLLECTIVE, .collective = RS_REDUCE_SCATTER},
};

typedef struct open_request {
    int64_t source, target, tag;
    uint64_t ordinal;
} open_request;

typedef struct rank_state {
    rs_mpi_calls calls;
    int default_type_bytes;
    bool has_begun, has_finalized;
    GArray *open_requests;
} rank_state;

typedef struct arguments {
    int64_t count, other_count, peer, source, tag, root, type_bytes;
    double number;
    uint64_t *offsets; /* in elements */
} arguments;

/* The files are read up to three times. The second pass is needed only if there are tests. */
typedef enum pass { FIND_RANKS, FIND_TEST_OUTCOMES, WRITE_STEPS } pass;

typedef struct reader {
    rs_conversion *job;
    pass pass;
    rank_state *ranks;
    uint64_t *offsets;
    const char *names[G_N_ELEMENTS(actions) + 1];
    int labels[G_N_ELEMENTS(actions)]; /* their numbers in the catalogue; 0 until first used */
    GPtrArray *owners;                 /* the file that has each rank */
    GArray *tests;                     /* of rs_simgrid_tests, for each rank */
    bool has_tests;
} reader;

static gboolean parse_count(const char *word, int64_t most, int64_t *value, GError **error) {
    *value = rs_plain_number(word);
    return (*value >= 0 && *value <= most) || rs_parse_count(word, 0, most, value, error);
}

static gboolean parse_or_wildcard(const char *word, int64_t most, int64_t *value, GError **error) {
    if (g_ascii_isdigit(*word)) return parse_count(word, most, value, error);
    *value = g_ascii_strtoll(word, NULL, 10);
    if (*value == SIMGRID_ANY_SOURCE || *value == SIMGRID_ANY_TAG || *value == SIMGRID_UNDEFINED) *value = RS_ANY;
    return *value == RS_ANY || *value == SIMGRID_NO_PEER || rs_parse_count(word, 0, most, value, error);
}

static gboolean parse_peer(const reader *self, const char *word, int64_t *peer, GError **error) {
    int ranks = self->job->catalogue->ranks;
    if (!parse_or_wildcard(word, G_MAXINT, peer, error)) return FALSE;
    return *peer < ranks ||
           rs_refuse(error, "rank %s is missing: the trace has only ranks 0 to %d; add its lines or its file", word,
                     ranks - 1);
}

static gboolean parse_argument(const reader *self, char letter, const char *word, arguments *values, GError **error) {
    int64_t type = 0;
    char *rest = NULL;
    switch (letter) {
    case 'c': return parse_count(word, RS_LARGEST_TRANSFER / LARGEST_TYPE_BYTES, &values->count, error);
    case 'C': return parse_count(word, RS_LARGEST_TRANSFER / LARGEST_TYPE_BYTES, &values->other_count, error);
    case 'p': return parse_peer(self, word, &values->peer, error);
    case 'P': return parse_peer(self, word, &values->source, error);
    case 'g': return parse_or_wildcard(word, G_MAXINT, &values->tag, error);
    case 'r': return parse_count(word, self->job->catalogue->ranks - 1, &values->root, error);
    case 'f':
        values->number = g_ascii_strtod(word, &rest);
        return (!*rest && values->number >= 0 && isfinite(values->number)) ||
               rs_refuse(error, "\"%s\" is not a number of zero or more", word);
    case 't':
        /* SimGrid writes -1 for a derived type, and then counts bytes. */
        if (strcmp(word, "-1") != 0 && !parse_count(word, G_N_ELEMENTS(type_bytes) - 1, &type, error)) return FALSE;
        values->type_bytes = *word == '-' ? 1 : type_bytes[type];
        return TRUE;
    default: return TRUE;
    }
}

static gboolean parse_arguments(const reader *self, const action *what, char **words, arguments *values,
                                GError **error) {
    int ranks = self->job->catalogue->ranks;
    char **given = words;
    bool is_optional = false;
    for (const char *letter = what->arguments; *letter && (*words || !is_optional); letter++) {
        is_optional |= *letter == '|';
        int expected = *letter == '|' ? 0 : *letter == 'v' || *letter == 'V' ? ranks : 1;
        for (int i = 0; i < expected; i++, words++) {
            int64_t count = 0;
            if (!*words)
                return rs_refuse(
                    error, "%s has too few arguments (%d) for %d ranks; the file may be truncated, or a rank missing",
                    what->name, (int)g_strv_length(given), ranks);
            if (!parse_argument(self, *letter, *words, values, error)) return FALSE;
            if (*letter != 'v') continue;
            if (!parse_count(*words, RS_LARGEST_TRANSFER / LARGEST_TYPE_BYTES, &count, error)) return FALSE;
            values->offsets = self->offsets;
            self->offsets[i + 1] = self->offsets[i] + (uint64_t)count;
        }
    }
    return !*words || rs_refuse(error, "%s has too many arguments (%d) for %d ranks; a rank may be missing", what->name,
                                (int)g_strv_length(given), ranks);
}

static void write_seconds(rank_state *rank, rs_step_kind kind, double seconds) {
    if (seconds > 0)
        rs_calls_write(
            &rank->calls,
            (rs_trace_step){.kind = kind, .duration = (rs_time)MIN(round(seconds * RS_SECOND), RS_TIME_LIMIT)});
}

static void write_collective(const reader *self, rank_state *rank, const action *what, arguments values) {
    int member = rank->calls.lane->rank;
    rs_trace_step step = {.kind = RS_OP_COLLECTIVE,
                          .bytes = values.count * values.type_bytes,
                          .member = member,
                          .collective_kind = what->collective,
                          .root = values.root,
                          .offsets = values.offsets};
    for (int i = 1; values.offsets && i <= self->job->catalogue->ranks; i++)
        values.offsets[i] *= (uint64_t)values.type_bytes;
    if (values.offsets) step.bytes = (int64_t)(values.offsets[member + 1] - values.offsets[member]);
    step.block_sizes = values.offsets                 ? RS_LISTED_BLOCKS
                       : strchr(what->arguments, 'V') ? RS_UNEVEN_BLOCKS
                                                      : RS_EVEN_BLOCKS;
    rs_calls_write(&rank->calls, step);
    write_seconds(rank, RS_STEP_COMPUTE, values.number / self->job->request.flop_rate);
}

static gboolean write_message(rank_state *rank, const action *what, arguments values, GError **error) {
    int own = rank->calls.lane->rank;
    bool sends = what->kind == SEND;
    rs_trace_step step = {.kind = sends ? RS_OP_SEND : RS_OP_RECEIVE,
                          .background = what->background || what->is_buffered,
                          .bytes = values.count * values.type_bytes,
                          .peer = sends ? values.peer : values.source,
                          .tag = values.tag,
                          .synchronous = what->synchronous};
    if (sends && (step.peer == RS_ANY || step.tag < 0))
        return rs_refuse(error, "a send cannot have a wildcard; give its peer and tag");
    if (step.peer == SIMGRID_NO_PEER) return TRUE;
    open_request added = {.source = sends ? own : step.peer,
                          .target = sends ? step.peer : own,
                          .tag = step.tag,
                          .ordinal = rs_calls_write(&rank->calls, step)};
    if (what->background) g_array_append_val(rank->open_requests, added);
    return TRUE;
}

static void write_sendrecv(rank_state *rank, arguments values) {
    rs_trace_step send = {.kind = RS_OP_SEND,
                          .background = true,
                          .bytes = values.count * values.type_bytes,
                          .peer = values.peer,
                          .context = SENDRECV_CONTEXT};
    uint64_t sent = values.peer >= 0 ? rs_calls_write(&rank->calls, send) : 0;
    if (values.source != SIMGRID_NO_PEER)
        rs_calls_write(&rank->calls,
                       (rs_trace_step){.kind = RS_OP_RECEIVE, .peer = values.source, .context = SENDRECV_CONTEXT});
    if (values.peer >= 0) rs_calls_wait(&rank->calls, sent);
}

/* A wait is for the oldest request with the same source, target and tag, or else for the oldest that matches through a
 * wildcard. */
static gboolean write_wait(rank_state *rank, arguments values, GError **error) {
    for (int allows_wildcards = 0; allows_wildcards < 2; allows_wildcards++) {
        for (guint i = 0; i < rank->open_requests->len; i++) {
            open_request each = g_array_index(rank->open_requests, open_request, i);
            if (each.target != values.peer ||
                (each.source != values.source && !(allows_wildcards && MIN(each.source, values.source) < 0)) ||
                (each.tag != values.tag && !(allows_wildcards && MIN(each.tag, values.tag) < 0)))
                continue;
            rs_calls_wait(&rank->calls, each.ordinal);
            g_array_remove_index(rank->open_requests, i);
            return TRUE;
        }
    }
    return MIN(values.source, values.peer) < 0 ||
           rs_refuse(error, "no isend or irecv from %d to %d with tag %d is open; correct the wait, or remove it",
                     (int)values.source, (int)values.peer, (int)values.tag);
}

static gboolean write_action(const reader *self, rank_state *rank, const action *what, char **words, GError **error) {
    arguments values = {.type_bytes = rank->default_type_bytes};
    if (!parse_arguments(self, what, words, &values, error)) return FALSE;
    switch (what->kind) {
    case INIT:
        rank->has_begun = true;
        rank->default_type_bytes = *words ? 8 : 1; /* an argument makes the default type double */
        break;
    case FINALIZE: rank->has_finalized = true; break;
    case COMPUTE: write_seconds(rank, RS_STEP_COMPUTE, values.number / self->job->request.flop_rate); break;
    case SLEEP: write_seconds(rank, RS_STEP_IDLE, values.number); break;
    case SEND:
    case RECEIVE: return write_message(rank, what, values, error);
    case SENDRECV: write_sendrecv(rank, values); break;
    case WAIT: return write_wait(rank, values, error);
    case TEST:
        if (!rs_simgrid_test_succeeded(&g_array_index(self->tests, rs_simgrid_tests, rank->calls.lane->rank),
                                       rank->calls.current.place)) {
            rs_catalogue_remark(self->job->catalogue, RS_SKIPPED, 1, "test, whose outcome is not in the trace");
            /* The library makes progress in a test. It gets a nanosecond, since a replay ignores a step that takes no
             * time. */
            rs_calls_write(&rank->calls,
                           (rs_trace_step){.kind = RS_STEP_COMPUTE, .duration = RS_NANOSECOND, .is_polling = true});
            break;
        }
        rs_catalogue_remark(self->job->catalogue, RS_GUESSED, 1,
                            "that a request with no wait ended in its last test, which waits for it");
        return write_wait(rank, values, error);
    case WAITALL:
        for (guint i = 0; i < rank->open_requests->len; i++)
            rs_calls_wait(&rank->calls, g_array_index(rank->open_requests, open_request, i).ordinal);
        g_array_set_size(rank->open_requests, 0);
        break;
    case COLLECTIVE: write_collective(self, rank, what, values); break;
    case NOTHING: break;
    }
    return TRUE;
}

/* @return its index among the actions, or -1. Most are spelt just as they are there. */
static int find_action(const reader *self, const char *word, GError **error) {
    for (int i = 0; i < (int)G_N_ELEMENTS(actions); i++)
        if (*word == *actions[i].name && strcmp(word, actions[i].name) == 0) return i;
    return rs_choose_word(word, self->names, "known action", error);
}

static gboolean read_line(reader *self, const char *path, int64_t line, char **words, GError **error) {
    int rank = (int)MIN(rs_plain_number(words[0]), RS_MOST_TRACED_RANKS);
    if ((rank < 0 || rank == RS_MOST_TRACED_RANKS) &&
        !rs_parse_int(words[0], 0, RS_MOST_TRACED_RANKS - 1, &rank, error))
        return FALSE;
    if (!words[1]) return rs_refuse(error, "the line has no action; the file may be truncated");
    if (self->pass != FIND_RANKS && (guint)rank >= self->owners->len)
        return rs_refuse(error, "the file changed while it was being read; try again");
    if (self->pass == FIND_TEST_OUTCOMES) {
        rs_simgrid_tests_read(&g_array_index(self->tests, rs_simgrid_tests, rank), line, words);
        return TRUE;
    }
    if (self->pass == FIND_RANKS) {
        if ((guint)rank >= self->owners->len) g_ptr_array_set_size(self->owners, rank + 1);
        const char *owner = self->owners->pdata[rank];
        self->owners->pdata[rank] = (char *)path;
        self->has_tests |= (*words[1] == 't' || *words[1] == 'T') && g_ascii_strcasecmp(words[1], "test") == 0;
        return !owner || owner == path ||
               rs_refuse(error, "rank %d is in %s too; name just one run's file or index", rank, owner);
    }
    int found = find_action(self, words[1], error);
    if (found < 0) return FALSE;
    if (!self->labels[found]) self->labels[found] = rs_catalogue_label(self->job->catalogue, actions[found].name);
    rs_calls_enter(&self->ranks[rank].calls, 0, line, self->labels[found]);
    return write_action(self, &self->ranks[rank], &actions[found], words + 2, error);
}

static gboolean read_file(reader *self, const char *path, GError **error) {
    g_autoptr(rs_source) source = rs_source_open_text(path, error);
    if (!source) return FALSE;
    g_auto(rs_line_words) line = {0};
    GError *problem = NULL;
    bool is_empty = true;
    while (rs_read_line_words(source, &line, &problem)) {
        if (!line.words[0]) continue;
        is_empty = false;
        if (!read_line(self, path, source->line, line.words, &problem)) break;
    }
    if (problem) {
        g_propagate_error(error, problem);
        return rs_source_blame_line(source, error);
    }
    return rs_source_check(source, error) &&
           (!is_empty || rs_refuse(error, "%s: is empty, so a rank is missing; copy the file again", source->path));
}

static gboolean read_files(reader *self, GError **error) {
    for (guint i = 0; i < self->job->file_count; i++)
        if (!read_file(self, self->job->files[i], error)) return FALSE;
    return TRUE;
}

static gboolean find_outcomes_of_tests(reader *self, GError **error) {
    self->pass = FIND_TEST_OUTCOMES;
    g_array_set_size(self->tests, self->owners->len);
    if (self->has_tests && !read_files(self, error)) return FALSE;
    for (guint rank = 0; rank < self->tests->len; rank++)
        rs_simgrid_tests_finish(&g_array_index(self->tests, rs_simgrid_tests, rank));
    return TRUE;
}

static gboolean check_ends(const reader *self, GError **error) {
    for (guint rank = 0; rank < self->owners->len; rank++)
        if (self->ranks[rank].has_begun && !self->ranks[rank].has_finalized)
            return rs_refuse(error,
                             "%s:%" G_GINT64_FORMAT
                             ": rank %u stops here without finalize, so the file may be truncated; "
                             "if it is whole, add `%u finalize`",
                             (char *)self->owners->pdata[rank], self->ranks[rank].calls.current.place, rank, rank);
    return TRUE;
}

gboolean rs_simgrid_convert(rs_conversion *job, GError **error) {
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    g_autoptr(GArray) tests = g_array_new(FALSE, TRUE, sizeof(rs_simgrid_tests));
    g_array_set_clear_func(tests, rs_simgrid_tests_clear);
    reader self = {.job = job, .owners = owners, .tests = tests};
    guint missing = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) self.names[i] = actions[i].name;
    if (!read_files(&self, error)) return FALSE;
    if (g_ptr_array_find(owners, NULL, &missing))
        return rs_refuse(error, "%s: rank %u of %u is missing; add its lines or its file", job->request.name, missing,
                         owners->len);
    if (!find_outcomes_of_tests(&self, error)) return FALSE;
    int count = (int)owners->len;
    g_autofree rank_state *ranks = self.ranks = g_new(rank_state, count);
    g_autofree uint64_t *offsets = g_new0(uint64_t, count + 1);
    self.offsets = offsets;
    self.pass = WRITE_STEPS;
    rs_catalogue_set_ranks(job->catalogue, count);
    rs_catalogue_add_group(job->catalogue, NULL, count);
    char gigahertz[G_ASCII_DTOSTR_BUF_SIZE];
    rs_catalogue_remark(job->catalogue, RS_NOTED, 0, "a flop is timed as a cycle, at %s GHz",
                        g_ascii_formatd(gigahertz, sizeof gigahertz, "%g", job->request.flop_rate / 1e9));
    for (int rank = 0; rank < count; rank++) {
        ranks[rank] = (rank_state){.calls = rs_calls_new(rs_writer_lane(job->writer, rank, 0), NULL),
                                   .default_type_bytes = 1,
                                   .open_requests = g_array_new(FALSE, FALSE, sizeof(open_request))};
        rs_note_rank_file(job, rank, owners->pdata[rank]);
    }
    gboolean is_read = read_files(&self, error) && check_ends(&self, error);
    for (int rank = 0; rank < count; rank++) {
        rs_calls_clear(&ranks[rank].calls);
        g_array_unref(ranks[rank].open_requests);
    }
    return is_read;
}

static bool recognises(rs_head head) {
    const char *word = head.first_words + strspn(head.first_words, "0123456789");
    if (word == head.first_words || !g_ascii_isspace(*word)) return false;
    word += strspn(word, " \t");
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (g_ascii_strncasecmp(word, actions[i].name, strlen(actions[i].name)) == 0) return true;
    return false;
}

const rs_format rs_simgrid_format = {.title = "SimGrid's time-independent format",
                                     .place_name = "line",
                                     .has_several_files = true,
                                     .recognises = recognises,
                                     .convert = rs_simgrid_convert};
