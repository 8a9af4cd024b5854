/* Scores as plots: for each series, the measured times as dots and the predicted as a line, on logarithmic axes. */
#include "report/common.h"

#include <math.h>

enum {
    COLUMNS = 4,
    WIDTH = 300,
    HEIGHT = 200,
    LEFT = 50,
    RIGHT = 14,
    TOP = 40,
    BOTTOM = 26,
    LEGEND = 30,
    MOST_TICKS = 5
};

typedef struct axis {
    double least, most; /* logarithms */
    double from, to;    /* pixels */
} axis;

static double place_on(const axis *self, double logarithm) {
    return self->from + (self->to - self->from) * (logarithm - self->least) / (self->most - self->least);
}

static double size_of(const cJSON *point) {
    return log2(fmax(rs_number_of(rs_json_member(point, "bytes")), 1));
}

static double time_of(const cJSON *point, const char *key) {
    return log10(fmax(rs_json_member(point, key)->valuedouble, 1e-6));
}

static void fit_axes(const cJSON *points, axis *x, axis *y) {
    *x = (axis){INFINITY, -INFINITY, LEFT, WIDTH - RIGHT};
    *y = (axis){INFINITY, -INFINITY, HEIGHT - BOTTOM, TOP};
    for (const cJSON *point = points->child; point; point = point->next) {
        double measured = time_of(point, "measured_us"), predicted = time_of(point, "predicted_us");
        x->least = fmin(x->least, floor(size_of(point)));
        x->most = fmax(x->most, fmax(ceil(size_of(point)), x->least + 1));
        y->least = fmin(y->least, floor(fmin(measured, predicted)));
        y->most = fmax(y->most, floor(fmax(measured, predicted)) + 1);
    }
}

static rs_label decade_label(int power_in_us) {
    static const char *const units[] = {"ps", "ns", "us", "ms", "s"};
    int unit = CLAMP((power_in_us + 6) / 3, 0, 4);
    return rs_label_printf("%g %s", pow(10, power_in_us + 6 - 3 * unit), units[unit]);
}

static void append_axes(GString *svg, const axis *x, const axis *y) {
    for (int power = (int)y->least, step = (int)ceil((y->most - y->least) / MOST_TICKS); power <= y->most;
         power += step)
        g_string_append_printf(
            svg, "<path class=\"g\" d=\"M%d %.0fH%d\"/><text class=\"y\" x=\"%d\" y=\"%.0f\">%s</text>", LEFT,
            place_on(y, power), WIDTH - RIGHT, LEFT - 4, place_on(y, power) + 3, decade_label(power).text);
    for (int power = (int)x->least, step = (int)ceil((x->most - x->least) / (MOST_TICKS - 1)); power <= x->most;
         power += step)
        g_string_append_printf(svg, "<text class=\"x\" x=\"%.0f\" y=\"%d\">%s</text>", place_on(x, power),
                               HEIGHT - BOTTOM + 13, rs_format_size(UINT64_C(1) << power).text);
}

static void append_plot(GString *svg, const cJSON *series, int index) {
    const cJSON *points = rs_json_member(series, "points");
    g_autofree char *id = g_markup_escape_text(rs_json_member(series, "id")->valuestring, -1);
    g_autofree char *platform = g_markup_escape_text(rs_json_member(series, "platform")->valuestring, -1);
    axis x, y;
    fit_axes(points, &x, &y);
    g_string_append_printf(svg,
                           "<g transform=\"translate(%d %d)\"><text class=\"t\" x=\"8\" y=\"16\">%s</text>"
                           "<text x=\"8\" y=\"29\">%s%s: median error %.1f%%</text>",
                           index % COLUMNS * WIDTH, LEGEND + index / COLUMNS * HEIGHT, id, platform,
                           cJSON_IsTrue(rs_json_member(series, "fitted")) ? ", fitted" : "",
                           100 * rs_json_member(series, "median_error")->valuedouble);
    append_axes(svg, &x, &y);
    g_string_append(svg, "<path class=\"p\" d=\"");
    for (const cJSON *point = points->child; point; point = point->next)
        g_string_append_printf(svg, "%c%.0f %.0f", point == points->child ? 'M' : 'L', place_on(&x, size_of(point)),
                               place_on(&y, time_of(point, "predicted_us")));
    g_string_append(svg, "h0\"/><path class=\"m\" d=\"");
    for (const cJSON *point = points->child; point; point = point->next)
        g_string_append_printf(svg, "M%.0f %.0fh0", place_on(&x, size_of(point)),
                               place_on(&y, time_of(point, "measured_us")));
    g_string_append(svg, "\"/></g>\n");
}

char *rs_scores_svg(const cJSON *scores) {
    const cJSON *all = rs_json_member(scores, "series");
    int count = cJSON_GetArraySize(all), index = 0;
    GString *svg = g_string_new(NULL);
    g_string_printf(
        svg,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" role=\"img\">\n"
        "<title>Predicted and measured time against size</title>\n"
        "<style>text{font:10px sans-serif;fill:#333}.t{font-weight:bold}.x{text-anchor:middle}.y{text-anchor:end}"
        "path{fill:none;stroke-linecap:round}.g{stroke:#ddd}.p{stroke:#0072b2;stroke-width:2}.m{stroke:#d55e00;stroke-"
        "width:4.5}</style>\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
        "<path class=\"m\" d=\"M14 16h0\"/><text x=\"22\" y=\"19\">measured</text>"
        "<path class=\"p\" d=\"M90 16h20\"/><text x=\"116\" y=\"19\">predicted</text>\n",
        CLAMP(count, 2, COLUMNS) * WIDTH, LEGEND + rs_divide_up(count, COLUMNS) * HEIGHT);
    for (const cJSON *series = all->child; series; series = series->next) append_plot(svg, series, index++);
    return g_string_free(g_string_append(svg, "</svg>\n"), FALSE);
}

char *rs_scores_html(const cJSON *scores) {
    g_autofree char *text = rs_scores_text(scores), *table = g_markup_escape_text(text, -1),
                    *svg = rs_scores_svg(scores);
    return g_strconcat(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>ranksim validate</title>\n"
        "<body style=\"font-family:sans-serif;max-width:1300px;margin:auto\">\n<h1>Predicted and measured</h1>\n",
        svg, "<pre>", table, "</pre>\n</body>\n</html>\n", NULL);
}
