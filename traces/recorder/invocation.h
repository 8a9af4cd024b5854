/* One call that the program is making. */
#pragma once

#include "traces/recorder/calls.h"
#include "traces/recorder/log.h"

/* One name of a call. What it learns on first use is kept here. */
typedef struct rs_entry_point {
    int call;
    const char *real_name;
    bool has_long_counts;
    rs_mpi_function *real;
    unsigned char places[128]; /* of each letter among the arguments, from 1 */
} rs_entry_point;

typedef struct rs_invocation {
    const rs_entry_point *entry;
    rs_word *words;
    int64_t begin;
    rs_word handles; /* a copy of the requests, or of the handle that the call uses up */
    bool is_announced;
} rs_invocation;

static inline bool rs_has(const rs_invocation *self, char letter) {
    return self->entry->places[(int)letter];
}

static inline rs_word rs_word_of(const rs_invocation *self, char letter) {
    return rs_has(self, letter) ? self->words[self->entry->places[(int)letter] - 1] : 0;
}

static inline int rs_int_of(const rs_invocation *self, char letter) {
    return (int)rs_word_of(self, letter);
}

static inline int rs_result_of(const rs_invocation *self, char letter) {
    return *(const int *)rs_word_of(self, letter);
}

/** Log a call that has succeeded or, with @p announcing, a send that is about to be made. */
void rs_describe_call(const rs_invocation *self, bool announcing);

/** Make the call, and record it unless it is part of another. @p site is where it returns to. */
int rs_intercept(rs_entry_point *entry, rs_word *words, const void *site);
