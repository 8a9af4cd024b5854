#include "traces/formats/simgrid_polls.h"

#include "text/words.h"

/* The requests that have one source, target and tag, since the rank's last waitall. */
typedef struct requests {
    int open;
    int64_t last_test; /* the line, unless a wait or a new request has come since; else 0 */
    GQueue ended;      /* the lines of the tests that seem to have succeeded */
} requests;

static void free_requests(void *data) {
    g_queue_clear(&((requests *)data)->ended);
    g_free(data);
}

static void end_by_test(requests *self) {
    if (self->last_test && self->open > 0) {
        g_queue_push_tail(&self->ended, GSIZE_TO_POINTER(self->last_test));
        self->open--;
    }
    self->last_test = 0;
}

static requests *requests_of(rs_polls *polls, const char *source, const char *target, const char *tag) {
    g_autofree char *key = g_strjoin(" ", source, target, tag, NULL);
    if (!polls->requests) polls->requests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_requests);
    requests *found = g_hash_table_lookup(polls->requests, key);
    if (!found) g_hash_table_insert(polls->requests, g_steal_pointer(&key), found = g_new0(requests, 1));
    return found;
}

void rs_polls_read(rs_polls *polls, int64_t line, char *const *words) {
    g_autofree char *action = g_ascii_strdown(words[1], -1);
    /* It may be for any of them, so none is known to have ended earlier. */
    if (strcmp(action, "waitall") == 0) g_clear_pointer(&polls->requests, g_hash_table_unref);
    if (!words[2] || !words[3] || !words[4]) return;
    if (rs_is_one_of(action, "isend issend irecv")) {
        bool sends = strcmp(action, "irecv") != 0;
        requests *same = requests_of(polls, words[sends ? 0 : 2], words[sends ? 2 : 0], words[3]);
        end_by_test(same);
        same->open++;
    } else if (strcmp(action, "test") == 0) {
        requests_of(polls, words[2], words[3], words[4])->last_test = line;
    } else if (strcmp(action, "wait") == 0) {
        requests *same = requests_of(polls, words[2], words[3], words[4]);
        same->last_test = 0;
        if (same->open > 0)
            same->open--;
        else
            g_queue_pop_tail(&same->ended); /* that test had failed after all */
    }
}

void rs_polls_finish(rs_polls *polls) {
    GHashTableIter iterator;
    if (!polls->requests) return;
    polls->successes = g_hash_table_new(NULL, NULL);
    g_hash_table_iter_init(&iterator, polls->requests);
    for (void *each = NULL; g_hash_table_iter_next(&iterator, NULL, &each);) {
        end_by_test(each);
        for (const GList *line = ((requests *)each)->ended.head; line; line = line->next)
            g_hash_table_add(polls->successes, line->data);
    }
    g_clear_pointer(&polls->requests, g_hash_table_unref);
}

bool rs_poll_succeeded(const rs_polls *polls, int64_t line) {
    return polls->successes && g_hash_table_contains(polls->successes, GSIZE_TO_POINTER(line));
}

void rs_polls_clear(void *polls) {
    g_clear_pointer(&((rs_polls *)polls)->requests, g_hash_table_unref);
    g_clear_pointer(&((rs_polls *)polls)->successes, g_hash_table_unref);
}
