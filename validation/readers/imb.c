/* The Intel MPI Benchmarks. A collective's time is the slowest rank's. */
#include "validation/readers/log.h"

#include "text/input.h"

#include <string.h>

typedef struct table {
    cJSON *series;
    bool is_collective, has_sizes;
    int column, columns; /* 0 until the heading has been seen */
} table;

static table begin_table(rs_log *log, const char *name) {
    static const char *const known[] = {"pingpong", "sendrecv", "allreduce", "allgather", "alltoall",       "barrier",
                                        "bcast",    "gather",   "scatter",   "reduce",    "reduce-scatter", NULL};
    int index = rs_find_word(name, known);
    if (index >= 0)
        return (table){.series = rs_log_add_series(log, "IMB", "mpi", known[index]), .is_collective = index > 0};
    rs_log_note(log, "its %s is skipped, as ranksim does not fit to that test", name);
    return (table){0};
}

static void read_heading(table *self, char **words) {
    self->has_sizes = strcmp(words[0], "#bytes") == 0;
    for (self->columns = 0; words[self->columns] && strcmp(words[self->columns], "defects") != 0; self->columns++)
        if (strcmp(words[self->columns], "t[usec]") == 0 || strcmp(words[self->columns], "t_max[usec]") == 0)
            self->column = self->columns;
}

void rs_read_imb(rs_log *log) {
    g_auto(GStrv) lines = g_strsplit(strstr(log->text, "# Benchmarking") ? log->text : "", "\n", -1);
    table self = {0};
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = rs_words_of(*line);
        guint count = g_strv_length(words);
        if (count >= 3 && strcmp(words[1], "Benchmarking") == 0) self = begin_table(log, words[2]);
        if (strstr(*line, "MPI_Finalize")) self.series = NULL;
        if (!self.series || count < 2) continue;
        if (count >= 4 && strcmp(words[1], "#processes") == 0 && rs_are_numbers(words + 3, 1))
            cJSON_AddNumberToObject(self.series, "ranks", rs_number_in(words[3]));
        if (strstr(*line, "#repetitions")) read_heading(&self, words);
        if (self.column == 0 || !rs_are_numbers(words, self.columns)) continue;
        /* A collective of nothing returns at once. */
        double bytes = self.has_sizes ? rs_number_in(words[0]) : 0;
        if (bytes > 0 || !self.has_sizes || !self.is_collective)
            rs_add_point(self.series, bytes, "time_us", rs_number_in(words[self.column]));
    }
}
