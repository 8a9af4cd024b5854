/* ib_write_bw, and its kin for reads and sends. Short messages show the limits of one queue pair, which MPI does not
 * share, so only long ones are used. */
#include "validation/readers/log.h"

#include <string.h>

enum { LEAST_BYTES = 64 << 10, AVERAGE_COLUMN = 3 };

void rs_read_verbs_perftest(rs_log *log) {
    g_auto(GStrv) heading = rs_match("#bytes .*BW average\\[(\\w+)/sec\\](?s:(.*))", log->text);
    if (!heading) return;
    if (strstr(log->text, "Bidirectional")) {
        rs_log_note(log, "its bidirectional test is skipped; run it one way");
        return;
    }
    double scale = strcmp(heading[1], "Gb") == 0 ? 1000.0 / 8 : 1.048576; /* its MB are 2^20 bytes */
    cJSON *series = rs_log_add_series(log, "ib_write_bw", "verbs", "put");
    cJSON_AddStringToObject(series, "buffers", strstr(log->text, "initializing CUDA") ? "device" : "host");
    cJSON_AddNumberToObject(series, "nodes", 2);
    cJSON_AddNumberToObject(series, "ranks_per_node", 1);
    g_auto(GStrv) lines = g_strsplit(heading[2], "\n", -1);
    for (char **line = lines; *line && !strstr(*line, "# "); line++) {
        g_auto(GStrv) words = rs_words_of(*line);
        if (rs_are_numbers(words, AVERAGE_COLUMN + 2) && rs_number_in(words[0]) >= LEAST_BYTES)
            rs_add_point(series, rs_number_in(words[0]), "mb_per_s", rs_number_in(words[AVERAGE_COLUMN]) * scale);
    }
    if (!rs_json_member(series, "points")->child) rs_log_note(log, "it has no rows of 64 KiB or more; run it with -a");
}
