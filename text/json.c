#include "text/json.h"

#include "text/input.h"

#include <string.h>

/* Overwrite the comment at @p at with spaces, keeping its lines. @return its last character. */
static char *blank_comment(char *at) {
    char *end = at[1] == '*' ? strstr(at + 2, "*/") : at + strcspn(at, "\n");
    if (!end) return at;
    if (at[1] == '*') end += 2;
    for (; at < end; at++)
        if (*at != '\n') *at = ' ';
    return end - 1;
}

static char *end_of_string(char *quote) {
    char *at = quote;
    while (at[1] && *++at != '"')
        if (*at == '\\' && at[1]) at++;
    return at;
}

/* Everything else stays where it is, so that errors still point to the right place. */
static void blank_comments_and_trailing_commas(char *text) {
    char *comma = NULL;
    for (char *at = text; *at; at++) {
        if (*at == '/' && (at[1] == '/' || at[1] == '*')) {
            at = blank_comment(at);
        } else if (!g_ascii_isspace(*at)) {
            if (comma && (*at == '}' || *at == ']')) *comma = ' ';
            comma = *at == ',' ? at : NULL;
            if (*at == '"') at = end_of_string(at);
        }
    }
}

static int depth_at(char *text, const char *end) {
    int depth = 0;
    for (char *at = text; at < end; at++) {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (*at == '"') at = end_of_string(at);
    }
    return depth;
}

static void refuse_syntax(char *text, const char *at, const char *origin, GError **error) {
    int line = 1;
    const char *line_start = text;
    for (const char *c = text; c < at; c++) {
        if (*c != '\n') continue;
        line++;
        line_start = c + 1;
    }
    g_autofree char *shown = g_utf8_make_valid(line_start, (gssize)MIN(strcspn(line_start, "\n"), 60));
    const char *advice = "look for a missing comma, quote or bracket just before";
    if (strstr(shown, "“") || strstr(shown, "”") || strchr(shown, '\'')) advice = "JSON needs straight double quotes";
    if (strstr(shown, "```")) advice = "take out the lines of backticks";
    if (!at[0] || !at[1]) advice = "the text ends too early; look for a missing closing bracket";
    if (depth_at(text, at) >= CJSON_NESTING_LIMIT)
        advice = "it nests deeper than the limit of " G_STRINGIFY(CJSON_NESTING_LIMIT);
    rs_refuse(error, "%s:%d:%d: not valid JSON in `%s`; %s", origin, line, (int)(at - line_start) + 1,
              g_strstrip(shown), advice);
}

cJSON *rs_json_parse(const char *text, const char *origin, GError **error) {
    g_autofree char *plain = g_strdup(text);
    blank_comments_and_trailing_commas(plain);
    if (!plain[strspn(plain, " \t\r\n")]) return rs_refuse_null(error, "%s: is empty; name the right file", origin);
    const char *stopped_at = plain;
    cJSON *json = cJSON_ParseWithOpts(plain, &stopped_at, TRUE);
    if (!json) refuse_syntax(plain, stopped_at, origin, error);
    return json;
}

char *rs_json_print(const cJSON *json) {
    char *printed = cJSON_Print(json);
    GString *text = g_string_new(NULL);
    for (const char *c = printed; *c; c++) {
        if (*c == '\t')
            g_string_append(text, c[-1] == ':' ? " " : "  ");
        else
            g_string_append_c(text, *c);
    }
    cJSON_free(printed);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

char *rs_json_print_line(const cJSON *json) {
    char *printed = cJSON_PrintUnformatted(json), *line = g_strconcat(printed, "\n", NULL);
    cJSON_free(printed);
    return line;
}

cJSON *rs_json_user_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return cJSON_CreateString(valid);
}

void rs_add_user_text(cJSON *object, const char *key, const char *text) {
    cJSON_AddItemToObject(object, key, rs_json_user_text(text));
}

cJSON *rs_json_member(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

cJSON *rs_json_find(const cJSON *root, const char *path) {
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    cJSON *found = (cJSON *)root;
    for (char **key = keys; *key; key++) found = rs_json_member(found, *key);
    return found;
}

void rs_json_put(cJSON *root, const char *path, cJSON *value) {
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    char **key = keys;
    for (; key[1]; key++)
        root = rs_json_member(root, *key) ? rs_json_member(root, *key) : cJSON_AddObjectToObject(root, *key);
    cJSON_DeleteItemFromObjectCaseSensitive(root, *key);
    cJSON_AddItemToObject(root, *key, value);
}

void rs_json_remove(cJSON *root, const char *path) {
    const char *dot = strrchr(path, '.');
    g_autofree char *parent = g_strndup(path, dot ? (gsize)(dot - path) : 0);
    cJSON_DeleteItemFromObjectCaseSensitive(rs_json_find(root, parent), dot ? dot + 1 : path);
}
