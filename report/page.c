/* A page is the files of page/ and the results, in one file. */
#include "platforms/embedded.h"
#include "report/common.h"

extern const rs_embedded_file rs_page_shell[], rs_page_styles[], rs_page_scripts[];

static GString *join(const rs_embedded_file *files) {
    GString *text = g_string_new(NULL);
    for (; files->name; files++) g_string_append(text, files->text);
    return text;
}

char *rs_page_html(const char *command, const cJSON *results, const char *picture) {
    g_autofree char *printed = rs_json_print_line(results);
    g_autoptr(cJSON) charts = rs_charts_json(results);
    g_autofree char *drawn = rs_json_print_line(charts);
    g_autofree char *footnote = rs_figure_footnote(results);
    g_autoptr(GString) styles = join(rs_page_styles), scripts = join(rs_page_scripts), data = g_string_new(NULL);
    g_string_printf(data, "{\"command\":\"%s\",\"results\":%s,\"charts\":%s,\"picture\":%s,\"footnote\":\"%s\"}",
                    command, printed, drawn, picture ? picture : "null", footnote);
    /* In JSON this can only be in a string, where it must not be able to end the element. */
    g_auto(GStrv) pieces = g_strsplit(data->str, "<", -1);
    g_autofree char *safe = g_strjoinv("\\u003c", pieces);
    GString *page = join(rs_page_shell);
    g_string_replace(page, "/* styles */", styles->str, 1);
    g_string_replace(page, "/* scripts */", scripts->str, 1);
    g_string_replace(page, "/* data */", safe, 1);
    return g_string_free(page, FALSE);
}
