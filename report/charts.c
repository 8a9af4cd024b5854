/* Which charts a table of results gets: time and bandwidth against each axis that is a number, with a line for each
 * combination of the other axes. */
#include "report/chart.h"
#include "report/common.h"
#include "text/words.h"

#include <string.h>

static const struct {
    const char *key, *title;
    rs_scale scale;
} number_axes[] = {{"bytes", "size", RS_SIZES}, {"nodes", "nodes", RS_COUNTS}, {"ranks", "ranks", RS_COUNTS}};

typedef struct table {
    const cJSON *rows;
    GPtrArray *axes; /* the keys whose values differ */
    const char *footnote;
} table;

char *rs_axis_label(const cJSON *row, const char *key) {
    const cJSON *value = rs_json_member(row, key);
    if (cJSON_IsString(value)) return g_strdup(value->valuestring);
    if (strcmp(key, "bytes") == 0) return g_strdup(rs_format_size((uint64_t)rs_number_of(value)).text);
    return g_strdup_printf("%.0f %.*s", rs_number_of(value), (int)strlen(key) - (rs_number_of(value) == 1), key);
}

bool rs_axis_varies(const cJSON *rows, const char *key) {
    for (const cJSON *row = rows->child; row->next; row = row->next)
        if (!cJSON_Compare(rs_json_member(row, key), rs_json_member(row->next, key), true)) return true;
    return false;
}

static char *line_name(const table *self, const cJSON *row, const char *x_key) {
    GString *name = g_string_new(NULL);
    for (guint i = 0; i < self->axes->len; i++) {
        if (strcmp(self->axes->pdata[i], x_key) == 0) continue;
        g_autofree char *label = rs_axis_label(row, self->axes->pdata[i]);
        g_string_append_printf(name, "%s%s", name->len ? ", " : "", label);
    }
    return g_string_free(name, FALSE);
}

static int by_x(const void *first, const void *second) {
    double a = ((const rs_chart_point *)first)->x, b = ((const rs_chart_point *)second)->x;
    return (a > b) - (a < b);
}

/* Of too many lines, some are kept that are evenly spread from the first to the last. */
static void thin_out(const GPtrArray *names, const GArray *points, GPtrArray *kept_names, GArray *kept_points) {
    guint count = MIN(names->len, RS_MOST_CHART_LINES);
    for (guint kept = 0; kept < count; kept++) {
        int line = (int)(kept * (names->len - 1) / MAX(count - 1, 1));
        g_ptr_array_add(kept_names, names->pdata[line]);
        for (guint i = 0; i < points->len; i++) {
            rs_chart_point point = g_array_index(points, rs_chart_point, i);
            if (point.line != line) continue;
            point.line = (int)kept;
            g_array_append_val(kept_points, point);
        }
    }
    g_array_sort(kept_points, by_x);
}

static void add_chart(const table *self, const char *x_key, rs_chart chart, cJSON *charts) {
    bool is_time = chart.y_scale == RS_MICROSECONDS, has_whiskers = false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free), kept_names = g_ptr_array_new(),
                         places = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) lines = g_hash_table_new(g_str_hash, g_str_equal),
                          numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(rs_chart_point)), kept_points = g_array_copy(points);
    for (const cJSON *row = self->rows->child; row; row = row->next) {
        const cJSON *y = rs_json_member(row, is_time ? "time_us" : "busbw_GBps");
        if (!cJSON_IsNumber(y) || (!is_time && y->valuedouble == 0)) continue;
        g_autofree char *label = rs_axis_label(row, x_key), *line = line_name(self, row, x_key);
        int place = rs_number_name(places, numbers, label);
        rs_chart_point point = {rs_number_name(names, lines, line),
                                chart.x_scale == RS_PLACES ? place : rs_number_of(rs_json_member(row, x_key)),
                                y->valuedouble, is_time ? rs_json_number(row, "worst_us") : 0, places->pdata[place]};
        has_whiskers |= point.top > point.y;
        g_array_append_val(points, point);
    }
    if (points->len == 0) return;
    thin_out(names, points, kept_names, kept_points);
    g_autofree char *title = g_strdup_printf("%s against %s", is_time ? "Time" : "Bus bandwidth", chart.x_title);
    rs_label thinned = rs_label_printf("%u of %u lines are shown", kept_names->len, names->len);
    chart.title = title;
    chart.footnote = self->footnote;
    chart.note = kept_names->len < names->len ? thinned.text : has_whiskers ? "median seed, and up to the worst" : NULL;
    chart.lines = kept_names;
    chart.points = kept_points;
    g_autofree char *svg = rs_chart_svg(&chart);
    cJSON *entry = rs_json_append_object(charts);
    cJSON_AddStringToObject(entry, "id",
                            rs_label_printf("%s-by-%s", is_time ? "time" : "bandwidth", chart.x_title).text);
    cJSON_AddStringToObject(entry, "title", title);
    cJSON_AddStringToObject(entry, "svg", svg);
}

static void add_charts(const table *self, const char *x_key, const char *x_title, rs_scale x_scale, cJSON *charts) {
    for (rs_scale y_scale = RS_MICROSECONDS; y_scale <= RS_GIGABYTES_A_SECOND; y_scale++)
        add_chart(self, x_key, (rs_chart){.x_title = x_title, .x_scale = x_scale, .y_scale = y_scale}, charts);
}

/* A prediction's algorithm is an axis only where several are tried on the same question. */
static GPtrArray *list_axes(const cJSON *results, const cJSON *rows) {
    GPtrArray *axes = g_ptr_array_new();
    const cJSON *given = rs_json_member(results, "axes"), *first = rows->child;
    for (const cJSON *axis = given ? given->child : NULL; axis; axis = axis->next)
        if (rs_axis_varies(rows, axis->valuestring)) g_ptr_array_add(axes, axis->valuestring);
    if (given) return axes;
    bool ranks_algorithms = true;
    for (const char *const *key = (const char *const[]){"nodes", "bytes", NULL}; *key; key++) {
        if (rs_axis_varies(rows, *key)) g_ptr_array_add(axes, (char *)*key);
        ranks_algorithms &= cJSON_Compare(rs_json_member(first, *key), rs_json_member(first->next, *key), true);
    }
    if (ranks_algorithms) g_ptr_array_add(axes, "algorithm");
    return axes;
}

cJSON *rs_charts_json(const cJSON *results) {
    const cJSON *rows = rs_json_member(results, "results");
    cJSON *charts = cJSON_CreateArray();
    if (!rows || !rows->child->next) return charts;
    g_autoptr(GPtrArray) axes = list_axes(results, rows);
    g_autofree char *footnote = rs_figure_footnote(results);
    table self = {.rows = rows, .axes = axes, .footnote = footnote};
    for (size_t i = 0; i < G_N_ELEMENTS(number_axes); i++)
        if (g_ptr_array_find_with_equal_func(axes, number_axes[i].key, g_str_equal, NULL))
            add_charts(&self, number_axes[i].key, number_axes[i].title, number_axes[i].scale, charts);
    if (!charts->child && axes->len > 0)
        add_charts(&self, axes->pdata[axes->len - 1], axes->pdata[axes->len - 1], RS_PLACES, charts);
    return charts;
}

char *rs_charts_svg(const cJSON *results) {
    enum { HEADING = 48, PITCH = HEADING + RS_CHART_HEIGHT };
    g_autoptr(cJSON) charts = rs_charts_json(results);
    GString *svg = g_string_new(NULL);
    int top = 0;
    g_string_printf(svg,
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" font-family=\"system-ui, "
                    "sans-serif\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
                    RS_CHART_WIDTH, MAX(PITCH * cJSON_GetArraySize(charts), HEADING));
    if (!charts->child) g_string_append(svg, "<text x=\"16\" y=\"34\">A plot needs two points or more.</text>\n");
    for (const cJSON *chart = charts->child; chart; chart = chart->next, top += PITCH) {
        g_autofree char *title = g_markup_escape_text(rs_json_text(chart, "title"), -1);
        g_string_append_printf(svg, "<text x=\"16\" y=\"%d\" font-size=\"22\" font-weight=\"600\">%s</text>\n",
                               top + 34, title);
        g_string_append_printf(svg, "<g transform=\"translate(0 %d)\">\n%s</g>\n", top + HEADING,
                               rs_json_text(chart, "svg"));
    }
    return g_string_free(g_string_append(svg, "</svg>\n"), FALSE);
}
