#include "scenario/predict.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/shared_options.h"
#include "report/report.h"
#include "text/input.h"

#include <string.h>

static const char help[] =
    "usage: ranksim predict COLLECTIVE (--size SIZE | --sizes FIRST:LAST) [OPTIONS]\n\n"
    "Predict the time of a collective on an idle machine: sendrecv, barrier, bcast, scatter, gather,\n"
    "allgather, alltoall, reduce, allreduce, reduce-scatter, scan or exscan.\n"
    "--nodes takes a list too, and `--algorithm all` ranks the algorithms.\n\n"
    "Examples:\n"
    "  ranksim predict allreduce --platform dgx-h100 --nodes 128 --sizes 8:8GiB\n"
    "  ranksim predict bcast --nodes 2,8,32 --size 1MiB --algorithm all\n"
    "  ranksim predict allreduce --platform dgx-h100 --nodes 16 --size 1GiB --group-size 16 --group-stride 8\n";

typedef gboolean number_parser(const char *text, uint64_t *value, GError **error);

static gboolean parse_size(const char *text, uint64_t *value, GError **error) {
    double bytes = 0;
    if (!rs_parse_quantity(text, RS_SIZE, &bytes, error)) return FALSE;
    *value = (uint64_t)bytes;
    return TRUE;
}

static gboolean parse_nodes(const char *text, uint64_t *value, GError **error) {
    int nodes = 0;
    if (!rs_parse_int(text, 1, RS_MOST_NODES, &nodes, error)) return FALSE;
    *value = (uint64_t)nodes;
    return TRUE;
}

/* One value, or FIRST:LAST[:FACTOR], which doubles unless a factor is given. */
static gboolean parse_range(const char *text, number_parser *parse, GArray *values, GError **error) {
    g_auto(GStrv) parts = g_strsplit(*text ? text : " ", ":", 3);
    uint64_t first = 0, last = 0;
    int factor = 2;
    if (!parse(g_strstrip(parts[0]), &first, error) || !parse(parts[1] ? parts[1] : parts[0], &last, error) ||
        (parts[1] && parts[2] && !rs_parse_int(parts[2], 2, 1024, &factor, error)))
        return FALSE;
    if (last < first) return rs_refuse(error, "\"%s\" ends before it starts; put the smaller one first", text);
    for (uint64_t value = first; value <= last; value = MAX(value * (uint64_t)factor, 1))
        g_array_append_val(values, value);
    return TRUE;
}

static gboolean parse_series(const char *option, const char *text, number_parser *parse, GArray *values,
                             GError **error) {
    g_auto(GStrv) items = g_strsplit(*text ? text : " ", ",", -1);
    for (char **item = items; *item; item++) {
        if (item > items && (*item)[0] == '0' && g_ascii_isdigit((*item)[1]))
            return rs_refuse(error, "%s: \"%s\" is read as a list; write numbers without separators", option, text);
        if (!parse_range(*item, parse, values, error)) return rs_option_failed(option, error);
    }
    return TRUE;
}

typedef struct own_options {
    const char *size, *sizes, *buffers, *group_size, *group_stride;
} own_options;

static gboolean read_sizes(const own_options *own, rs_collective_kind kind, GArray *sizes, GError **error) {
    uint64_t size = 0;
    if (own->size && own->sizes) return rs_refuse(error, "give either --size or --sizes, not both");
    if (kind != RS_BARRIER && own->sizes) return parse_series("--sizes", own->sizes, parse_size, sizes, error);
    if (kind != RS_BARRIER && !own->size)
        return rs_refuse(error, "%s needs a size; add, for example, --size 1MiB or --sizes 8:1GiB",
                         rs_collective_names[kind]);
    if (kind != RS_BARRIER && !parse_size(own->size, &size, error)) return rs_option_failed("--size", error);
    g_array_append_val(sizes, size);
    return TRUE;
}

static gboolean read_question(const own_options *own, const GPtrArray *arguments, rs_setup *setup,
                              rs_question *question, GError **error) {
    static const char *const buffer_names[] = {"host", "device", NULL};
    if (arguments->len < 2) return rs_refuse(error, "name a collective, as in `ranksim predict allreduce --size 1MiB`");
    if (arguments->len > 2)
        return rs_refuse(error, "\"%s\" was not expected; name one collective, and write values without spaces",
                         (char *)arguments->pdata[1]);
    int buffers = own->buffers ? rs_choose_word(own->buffers, buffer_names, "kind of memory", error) : -1;
    if (own->buffers && buffers < 0) return rs_option_failed("--buffers", error);
    question->buffers = (rs_buffers)(RS_BUFFERS_HOST + buffers);
    question->all_algorithms = setup->algorithms && g_strv_contains(setup->algorithms, "all");
    if (question->all_algorithms) setup->algorithms = NULL;
    return rs_parse_collective(arguments->pdata[0], &question->kind, error) &&
           rs_option_count("--group-size", own->group_size, RS_MOST_RANKS, &question->group_size, error) &&
           rs_option_count("--group-stride", own->group_stride, RS_MOST_RANKS, &question->group_stride, error);
}

int rs_command_predict(char **argv, GError **error) {
    g_auto(rs_shared_options) shared = {0};
    own_options own = {0};
    const rs_option table[] = {
        {"--size", "SIZE", "In bytes, or with a unit: 64KiB, 1G, 1e6.", .text = &own.size},
        {"--sizes", "FIRST:LAST[:FACTOR]", "A sweep that doubles, or a list with commas.", .text = &own.sizes},
        {"--buffers", "host|device", "Where the data is. NCCL uses device memory; MPI defaults to host memory.",
         .text = &own.buffers},
        {"--group-size", "N", "Run the collective in all groups of this many ranks at once.", .text = &own.group_size},
        {"--group-stride", "N", "The distance between a group's ranks; 1 by default.", .text = &own.group_stride},
        {0},
    };
    g_autoptr(GPtrArray) arguments =
        rs_parse_options(&(rs_syntax){help, {table, rs_shared_options_table(&shared)}, FALSE}, argv, error);
    g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                      nodes = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    rs_question question = {.sizes = sizes, .nodes = shared.nodes ? nodes : g_array_set_size(nodes, 1)};
    rs_setup setup;
    rs_predictions predictions;
    if (!arguments || !rs_shared_options_apply(&shared, &setup, error) ||
        !read_question(&own, arguments, &setup, &question, error) || !read_sizes(&own, question.kind, sizes, error) ||
        (shared.nodes && !parse_series("--nodes", shared.nodes, parse_nodes, nodes, error)) ||
        !rs_predict(&setup, &question, &predictions, error))
        return RS_EXIT_BAD_INPUT;

    g_autofree char *text = rs_predictions_text(&predictions);
    g_autoptr(cJSON) json = rs_predictions_json(&predictions);
    rs_predictions_clear(&predictions);
    return rs_write_results(text, json, shared.json, error) ? 0 : RS_EXIT_BAD_INPUT;
}
