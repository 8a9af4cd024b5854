#include "cli/run_calibration.h"

#include "cli/output.h"
#include "report/report.h"
#include "text/input.h"
#include "validation/calibration.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* The program runs with no input and its output discarded. */
static gboolean rehearse(const rs_setup *setup, rs_placement_wish wish, rs_launch *launch, rs_run_result *result,
                         GError **error) {
    int kept[3], nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = 0; stream < 3; stream++) {
        kept[stream] = fcntl(stream, F_DUPFD_CLOEXEC, 3);
        dup2(nothing, stream);
    }
    const char *trace = g_steal_pointer(&launch->trace);
    rs_setup unwatched = *setup;
    unwatched.inquiry = (rs_inquiry){0};
    unwatched.timeline = NULL;
    gboolean started = rs_run_live(&unwatched, wish, launch, result, error);
    launch->trace = trace;
    fflush(NULL);
    for (int stream = 0; stream < 3; stream++) {
        dup2(kept[stream], stream);
        close(kept[stream]);
    }
    close(nothing);
    return started &&
           (!result->failure ||
            rs_refuse(error,
                      "--calibrate: the rehearsal, which has no standard input, failed; try the run without it: %s",
                      result->failure));
}

static char *list_collectives(const GArray *choices, rs_api api) {
    GString *list = g_string_new(NULL);
    for (rs_collective_kind kind = 0; kind < RS_COLLECTIVE_KINDS; kind++) {
        uint64_t least = UINT64_MAX, most = 0;
        for (const rs_choice *choice = (const rs_choice *)choices->data;
             choice < (const rs_choice *)choices->data + choices->len; choice++) {
            if (choice->kind != kind || choice->api != api) continue;
            least = MIN(least, choice->least_bytes);
            most = MAX(most, choice->most_bytes);
        }
        if (least <= most)
            g_string_append_printf(list, "%s%s:%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT, list->len ? "," : "",
                                   rs_collective_names[kind], least, most);
    }
    return g_string_free(list, FALSE);
}

static gboolean measure(const rs_run_result *rehearsal, char *const *command, rs_probing probing,
                        rs_measurements *measurements, GError **error) {
    g_autofree char *mpi = list_collectives(rehearsal->choices, RS_API_MPI),
                    *nccl = list_collectives(rehearsal->choices, RS_API_NCCL);
    g_autofree char *beside = g_strconcat(command[0], ".cu", NULL), *arguments = rs_shell_words(command + 1);
    const char *const *used = rehearsal->titles;
    probing.probes = (used[RS_API_MPI] || used[RS_API_SHMEM] ? RS_MPI_PROBE : 0) |
                     (used[RS_API_CUDA] ? RS_GPU_PROBE : 0) | (used[RS_API_NCCL] ? RS_NCCL_PROBE : 0);
    probing.mpi_collectives = mpi;
    probing.nccl_collectives = *nccl ? nccl : NULL;
    probing.arguments = arguments;
    if (!probing.source && used[RS_API_CUDA] && g_file_test(beside, G_FILE_TEST_EXISTS)) probing.source = beside;
    if (!probing.source && used[RS_API_CUDA])
        fprintf(stderr, "ranksim: skipped the program's kernels: there is no %s, and no --source\n", beside);
    return rs_probe_hardware(&probing, measurements, error);
}

static rs_document *load_changed(const char *platform, const cJSON *changes, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const cJSON *change = changes->child; change; change = change->next) {
        g_autofree char *value = rs_json_print_line(rs_json_member(change, "value")),
                        *setting = g_strconcat(change->string, "=", value, NULL);
        g_strv_builder_add(builder, setting);
    }
    g_auto(GStrv) settings = g_strv_builder_end(builder);
    return rs_document_load(platform, (const char *const *)settings, error);
}

cJSON *rs_calibrate_for_run(rs_shared_options *shared, rs_setup *setup, rs_placement_wish wish, rs_launch *launch,
                            rs_probing probing, GError **error) {
    g_auto(rs_run_result) rehearsal = {0};
    g_auto(rs_measurements) measurements = rs_measurements_new();
    if (probing.source && !g_file_test(probing.source, G_FILE_TEST_IS_REGULAR))
        return rs_refuse_null(error, "--source: there is no file %s; name the program's .cu file", probing.source);
    if (!rehearse(setup, wish, launch, &rehearsal, error) ||
        !measure(&rehearsal, g_array_index(launch->applications, rs_command, 0).words, probing, &measurements, error))
        return NULL;
    rs_calibration calibration = {
        .base = setup->platform, .settings = rs_option_values(shared->settings), .series = measurements.series};
    g_autoptr(cJSON) account = rs_calibrate(&calibration, error);
    rs_document *calibrated = account ? load_changed(setup->platform, rs_json_member(account, "changes"), error) : NULL;
    if (!calibrated) return NULL;
    rs_document_free(shared->document);
    setup->document = shared->document = calibrated;
    cJSON_DeleteItemFromObjectCaseSensitive(account, "platform");
    g_autofree char *text = rs_measured_text(account, &rehearsal);
    fputs(text, stderr);
    return g_steal_pointer(&account);
}
