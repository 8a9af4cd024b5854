/* nccl-tests. Only its newest versions name the collective, so it is also told from the columns, and the ranks are
 * checked against the ratio of the two bandwidths. */
#include "validation/readers/log.h"

#include <math.h>
#include <string.h>

/* A row ends with two sets of these: out of place, and in place. */
enum { TIME, ALGORITHM_BANDWIDTH, BUS_BANDWIDTH, WRONG, RESULTS };

/* Connections are made on first use, which can fall into the first of a row's two runs. */
static const double spike = 1.2;

typedef struct test {
    char name[64], gpu[128];
    int gpus_per_thread, listed_ranks, first_host_ranks;
    GPtrArray *hosts;
    bool has_root_column, sums, rooted, in_place_unchecked, failed;
    double blocks, bus_ratio; /* in the last row: the size over one rank's count, and one bandwidth over the other */
    cJSON *series;
} test;

static void read_rank(test *self, char *const *match) {
    if (!g_ptr_array_find_with_equal_func(self->hosts, match[1], g_str_equal, NULL))
        g_ptr_array_add(self->hosts, g_strdup(match[1]));
    self->listed_ranks++;
    self->first_host_ranks += self->hosts->len == 1;
    g_strlcpy(self->gpu, match[2], sizeof self->gpu);
}

static int element_size(const char *type) {
    g_auto(GStrv) bits = rs_match("(8|16|32|64)", type);
    return bits ? (int)rs_number_in(bits[1]) / 8 : strcmp(type, "double") == 0 ? 8 : strcmp(type, "half") == 0 ? 2 : 4;
}

static void read_row(test *self, char **words) {
    int count = (int)g_strv_length(words), time = 3;
    if (count < 3 + RESULTS || !rs_are_numbers(words, 2) || !g_ascii_isalpha(*words[2])) return;
    /* Some versions leave the operator's column blank, so the heading tells only whether there is a root. */
    bool has_operator = g_ascii_isalpha(*words[time]);
    self->sums |= has_operator && strcmp(words[time], "none") != 0;
    time += has_operator + self->has_root_column;
    if (count < time + RESULTS || !rs_are_numbers(words + time, WRONG) || rs_number_in(words[0]) == 0) return;
    self->rooted |= self->has_root_column && rs_number_in(words[time - 1]) >= 0;
    char **first = words + time, **second = count >= time + 2 * RESULTS ? first + RESULTS : first;
    self->in_place_unchecked = strcmp(second[WRONG], "N/A") == 0 && strcmp(first[WRONG], "N/A") != 0;
    self->blocks = rs_number_in(words[0]) / rs_number_in(words[1]) / element_size(words[2]);
    self->bus_ratio = rs_number_in(first[BUS_BANDWIDTH]) / rs_number_in(first[ALGORITHM_BANDWIDTH]);
    if (rs_number_in(first[ALGORITHM_BANDWIDTH]) < 1) self->bus_ratio = NAN; /* it has too few digits */
    double taken = rs_number_in(first[TIME]), again = rs_number_in(second[TIME]);
    rs_add_point(self->series, rs_number_in(words[0]), "time_us", taken > spike * again ? again : taken);
}

static const char *collective_of(const test *self, const char *path) {
    if (*self->name) return self->name;
    if (self->blocks < 1.5)
        return self->rooted ? (self->sums ? "reduce" : "bcast")
               : self->sums && !(fabs(self->bus_ratio - 1) < 0.02 && self->in_place_unchecked) ? "allreduce"
                                                                                               : "sendrecv";
    if (self->rooted) return strstr(path, "scatter") ? "scatter" : "gather";
    if (self->in_place_unchecked || strstr(path, "alltoall")) return "alltoall";
    return self->sums ? "reduce-scatter" : "allgather";
}

/* NCCL's own log names every host, unless the lines of some were lost. */
static void read_shape_from_log(const char *text, cJSON *series) {
    g_autoptr(GRegex) regex =
        g_regex_new("([\\w.-]+):\\d+:\\d+ \\[\\d+\\] NCCL INFO .* nranks (\\d+) cudaDev (\\d+)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    double ranks = 0, seats = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        g_hash_table_add(hosts, g_strdup(groups[1]));
        ranks = fmax(ranks, rs_number_in(groups[2]));
        seats = fmax(seats, rs_number_in(groups[3]) + 1);
    }
    if (ranks > 0) cJSON_AddNumberToObject(series, "ranks", ranks);
    if (ranks == 0 || g_hash_table_size(hosts) * seats != ranks) return;
    cJSON_AddNumberToObject(series, "nodes", g_hash_table_size(hosts));
    cJSON_AddNumberToObject(series, "ranks_per_node", seats);
}

static void add_shape(const rs_log *log, const test *self, bool is_allreduce) {
    double listed = self->listed_ranks, nodes = self->hosts->len;
    bool whole = listed > 0 && fmod(listed, nodes) == 0 && (self->blocks < 1.5 || fabs(self->blocks - listed) < 0.5) &&
                 !(is_allreduce && fabs(self->bus_ratio - 2 * (listed - 1) / listed) > 0.02);
    if (whole) {
        cJSON_AddNumberToObject(self->series, "nodes", nodes);
        cJSON_AddNumberToObject(self->series, "ranks_per_node", listed / nodes);
        return;
    }
    if (self->blocks >= 1.5)
        cJSON_AddNumberToObject(self->series, "ranks", round(self->blocks));
    else
        read_shape_from_log(log->text, self->series);
    if (nodes > 1) cJSON_AddNumberToObject(self->series, "usual_ranks_per_node", self->first_host_ranks);
}

/* The variables that the log shows, as NCCL reports them or as a command line has them. */
static void add_settings(const rs_log *log, const test *self) {
    static const char *const variables[] = {"NCCL_ALGO", "NCCL_PROTO", "NCCL_MIN_NCHANNELS", "NCCL_MIN_CTAS",
                                            "NCCL_NVLS_ENABLE"};
    g_autoptr(GString) settings = g_string_new(NULL);
    g_string_printf(settings, "-g %d", self->gpus_per_thread);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_autofree char *pattern = g_strconcat(variables[i], "(?:=| set by environment to )(\\w+)(?:\\.?$| )", NULL);
        g_auto(GStrv) value = rs_match(pattern, log->text);
        if (value) g_string_append_printf(settings, " %s=%s", variables[i], value[1]);
    }
    cJSON_AddStringToObject(self->series, "settings", settings->str);
}

static void end_test(rs_log *log, test *self) {
    if (self->series) {
        const char *collective = collective_of(self, log->path);
        g_auto(GStrv) known = rs_match(
            "^(all_?reduce|all_?gather|reduce.scatter|alltoall|sendrecv|broadcast|bcast|reduce|scatter|gather)$",
            collective);
        cJSON_SetValuestring(rs_json_member(self->series, "collective"), collective);
        cJSON_AddStringToObject(self->series, "gpu", self->gpu);
        add_shape(log, self, strcmp(collective, "allreduce") == 0 || strcmp(collective, "all_reduce") == 0);
        add_settings(log, self);
        if (self->failed)
            rs_log_note(log, "its %s failed the check of its values; the times are used all the same", collective);
        if (!known) rs_log_note(log, "its %s is skipped, as ranksim has no such collective", collective);
        if (!known) cJSON_Delete(cJSON_DetachItemViaPointer(log->series, self->series));
    }
    g_ptr_array_set_size(self->hosts, 0);
    *self = (test){.hosts = self->hosts, .gpus_per_thread = 1};
}

static void read_comment(rs_log *log, test *self, const char *line) {
    g_auto(GStrv) name = rs_match("Collective test starting: (\\w+?)(_perf)?\\b", line),
                  options = rs_match("nThread \\d+ nGpus (\\d{1,4}) ", line);
    g_auto(GStrv) rank = rs_match("Rank +\\d+ .*Pid +\\d+ on +(\\S+) device +\\d+ \\[\\S+\\] *(.*)", line);
    g_auto(GStrv) heading = rs_match("size +count +type.*time +algbw", line);
    if (self->series && (name || options || rank || heading)) end_test(log, self);
    if (name) g_strlcpy(self->name, name[1], sizeof self->name);
    if (options) self->gpus_per_thread = (int)rs_number_in(options[1]);
    if (rank) read_rank(self, rank);
    if (heading) self->series = rs_log_add_series(log, "nccl-tests", "nccl", "");
    if (heading) self->has_root_column = strstr(line, " root ");
    self->failed |= strstr(line, "Out of bounds values") && strstr(line, "FAILED");
}

void rs_read_nccl_tests(rs_log *log) {
    /* NCCL's log can break into a row, whose start is printed before the run. */
    g_autoptr(GRegex) logged =
        g_regex_new("(\\[[-\\d :.]+\\] )?[A-Za-z][\\w.-]*+:\\d+:\\d+ \\[\\d+\\] .*\\n", 0, 0, NULL);
    if (!strstr(log->text, "algbw")) return;
    g_autofree char *text = g_regex_replace_literal(logged, log->text, -1, 0, "", 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    test self = {.hosts = hosts, .gpus_per_thread = 1};
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = rs_words_of(*line);
        if (words[0] && *words[0] == '#')
            read_comment(log, &self, *line);
        else if (self.series)
            read_row(&self, words);
    }
    end_test(log, &self);
}
