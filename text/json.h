/* JSON as people write it: comments and trailing commas are allowed. */
#pragma once

#include <cJSON.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/** A syntax error is reported as "@p origin:line:column: ...". */
cJSON *rs_json_parse(const char *text, const char *origin, GError **error);

/** Indented, with a final newline. Free with g_free(). */
char *rs_json_print(const cJSON *json);
/** The same on one line. */
char *rs_json_print_line(const cJSON *json);

/** The member @p key of @p object; NULL if either is missing. */
cJSON *rs_json_member(const cJSON *object, const char *key);

/** Follow a dotted @p path such as "node.gpu.count"; NULL if it leads nowhere. */
cJSON *rs_json_find(const cJSON *root, const char *path);

/** Give the dotted @p path a value, which is taken over. Objects that are missing on the way are added. */
void rs_json_put(cJSON *root, const char *path, cJSON *value);
void rs_json_remove(cJSON *root, const char *path);

/* Of text that may not be valid UTF-8, such as a file's name. */
cJSON *rs_json_user_text(const char *text);
void rs_add_user_text(cJSON *object, const char *key, const char *text);

/** @return the new last item of @p array. */
static inline cJSON *rs_json_append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

/** Give @p object a copy of the member @p key of @p source, if that has one. */
static inline void rs_json_copy_member(cJSON *object, const cJSON *source, const char *key) {
    if (rs_json_member(source, key))
        cJSON_AddItemToObject(object, key, cJSON_Duplicate(rs_json_member(source, key), TRUE));
}

/** The text at @p path, or "" if there is none. */
static inline const char *rs_json_text(const cJSON *root, const char *path) {
    const char *text = cJSON_GetStringValue(rs_json_find(root, path));
    return text ? text : "";
}

/** The number at @p path, or 0 if there is none. */
static inline double rs_json_number(const cJSON *root, const char *path) {
    const cJSON *value = rs_json_find(root, path);
    return cJSON_IsNumber(value) ? value->valuedouble : 0;
}
