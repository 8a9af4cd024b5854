#include "platforms/document.h"

#include "platforms/embedded.h"
#include "platforms/import/import.h"
#include "platforms/overrides.h"
#include "platforms/schema.h"
#include "text/input.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT = 1, MOST_LAYERS = 64 };

typedef struct layer {
    char *origin;   /* as messages name it */
    char *identity; /* the real path of a file */
    cJSON *json;
    gboolean preset;
} layer;

struct rs_document {
    GPtrArray *layers; /* the first one overrides all the others */
    cJSON *merged;
    GPtrArray *losses;
};

static void free_layer(void *data) {
    layer *self = data;
    g_free(self->origin);
    free(self->identity);
    cJSON_Delete(self->json);
    g_free(self);
}

static rs_document *new_document(void) {
    rs_document *document = g_new(rs_document, 1);
    *document = (rs_document){.layers = g_ptr_array_new_with_free_func(free_layer),
                              .losses = g_ptr_array_new_with_free_func(g_free)};
    return document;
}

static layer *add_layer(rs_document *document, int position, const char *origin) {
    layer *added = g_new0(layer, 1);
    added->origin = g_strdup(origin);
    g_ptr_array_insert(document->layers, position, added);
    return added;
}

static gboolean check_layer(const layer *self, GError **error) {
    const cJSON *format = rs_json_member(self->json, "format");
    if (cJSON_IsObject(self->json) && !format)
        return rs_refuse(error, "%s: has no format version; add \"format\": %d", self->origin, FORMAT);
    if (cJSON_IsNumber(format) && format->valuedouble > FORMAT)
        return rs_refuse(error, "%s: format: %g is newer than this ranksim, which reads format %d; upgrade ranksim",
                         self->origin, format->valuedouble, FORMAT);
    if (rs_schema_check(self->json, error)) return TRUE;
    g_prefix_error(error, "%s: ", self->origin);
    return FALSE;
}

GPtrArray *rs_preset_names(void) {
    GPtrArray *names = g_ptr_array_new();
    for (const rs_embedded_file *file = rs_preset_files; file->name; file++) g_ptr_array_add(names, (char *)file->name);
    g_ptr_array_add(names, NULL);
    return names;
}

/* Find the text of the preset or file @p name, to which @p parent refers, and fill in where it is from. */
static char *read_layer(layer *self, const char *name, const layer *parent, GError **error) {
    g_autoptr(GPtrArray) presets = rs_preset_names();
    int preset = rs_find_word(name, (const char *const *)presets->pdata);
    self->preset = preset >= 0;
    if (self->preset) return g_strdup(rs_preset_files[preset].text);

    if (parent && !g_path_is_absolute(name) && strchr(parent->origin, '/')) {
        g_autofree char *folder = g_path_get_dirname(parent->origin);
        g_free(self->origin);
        self->origin = g_build_filename(folder, name, NULL);
    }
    self->identity = realpath(self->origin, NULL);
    if (self->identity || strpbrk(name, "./")) return rs_read_text(self->origin, error);
    for (guint i = presets->len - 1; i-- > 0;)
        if (g_str_has_suffix(presets->pdata[i], RS_DATA_SHEET)) g_ptr_array_remove_index(presets, i);
    g_autofree char *advice = rs_suggest(name, (const char *const *)presets->pdata);
    return rs_refuse_null(error, "\"%s\" is neither a preset nor a file; %s", name, advice);
}

static gboolean check_for_cycle(const rs_document *document, const layer *last, const layer *parent, GError **error) {
    gboolean cycle = document->layers->len > MOST_LAYERS;
    for (guint i = 0; last->identity && document->layers->pdata[i] != last; i++)
        cycle |= g_strcmp0(((const layer *)document->layers->pdata[i])->identity, last->identity) == 0;
    return !cycle || rs_refuse(error, "%s: extends: \"%s\" makes a cycle, or a chain of over %d files; extend a preset",
                               parent->origin, last->origin, MOST_LAYERS);
}

static gboolean load_chain(rs_document *document, const char *name, GError **error) {
    for (const layer *parent = NULL; name;) {
        layer *self = add_layer(document, -1, name);
        g_autofree char *text = read_layer(self, name, parent, error);
        if (!text && parent) g_prefix_error(error, "%s: extends: ", parent->origin);
        if (!text || (parent && !check_for_cycle(document, self, parent, error))) return FALSE;
        self->json = rs_parse_platform(text, self->origin, document->losses, error);
        if (!self->json || !check_layer(self, error)) return FALSE;
        name = cJSON_GetStringValue(rs_json_member(self->json, "extends"));
        parent = self;
    }
    return TRUE;
}

/* Objects merge key by key; anything else is replaced. A changed value loses the source that the old one had. */
static void merge(cJSON *into, const cJSON *from, const char *path, cJSON *sources) {
    for (const cJSON *item = from->child; item; item = item->next) {
        g_autofree char *item_path = g_strconcat(path, *path ? "." : "", item->string, NULL);
        cJSON *old = rs_json_member(into, item->string);
        if (strcmp(item_path, "sources") == 0) continue;
        if (cJSON_IsObject(old)) {
            merge(old, item, item_path, sources);
        } else if (old) {
            cJSON_DeleteItemFromObjectCaseSensitive(sources, item_path);
            cJSON_ReplaceItemInObjectCaseSensitive(into, item->string, cJSON_Duplicate(item, TRUE));
        } else {
            cJSON_AddItemToObject(into, item->string, cJSON_Duplicate(item, TRUE));
        }
    }
}

/* Text needs no quotes on the command line, and anything else is JSON. */
static cJSON *parse_setting_value(const char *path, const char *text) {
    cJSON *value = rs_schema_wants_text(path) && *text != '"' ? NULL : rs_json_parse(text, "", NULL);
    return value ? value : cJSON_CreateString(text);
}

static gboolean load_setting(cJSON *settings, const char *setting, GError **error) {
    g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
    if (!sides[0] || !sides[1] || !*g_strstrip(sides[0]))
        return rs_refuse(error, "--set: \"%s\" is not PATH=VALUE; write, for example, network.oversubscription=2",
                         setting);
    if (strcmp(sides[0], "extends") == 0 || strcmp(sides[0], "format") == 0)
        return rs_refuse(error, "--set: %s: can only be given in a file", sides[0]);
    if (strchr(sides[0], '['))
        return rs_refuse(error, "--set: %s: a list can only be set as a whole, as JSON", sides[0]);

    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *object = json;
    cJSON_AddNumberToObject(object, "format", FORMAT);
    g_auto(GStrv) keys = g_strsplit(sides[0], ".", MOST_LAYERS);
    char **key = keys;
    for (; key[1]; key++) object = cJSON_AddObjectToObject(object, *key);
    cJSON_AddItemToObject(object, *key, parse_setting_value(sides[0], g_strstrip(sides[1])));
    if (!check_layer(&(layer){.origin = RS_SETTINGS_ORIGIN, .json = json}, error)) return FALSE;
    merge(settings, json, "settings", NULL);
    return TRUE;
}

/* Before calibrate and import named themselves in "written_by", nothing that a file inherited was displaced. The values
 * that they fitted rely on that. */
static gboolean is_from_first_release(const cJSON *json) {
    return !rs_json_member(json, "written_by") &&
           (rs_json_member(json, "accuracy") || g_str_has_prefix(rs_json_text(json, "description"), "Imported from "));
}

/* In a file from the first release, only the values that someone has added since displace others. */
static void make_way_for(const cJSON *json, cJSON *merged, cJSON *sources) {
    g_autoptr(cJSON) added = is_from_first_release(json) ? cJSON_Duplicate(json, TRUE) : NULL;
    const cJSON *source = NULL;
    cJSON_ArrayForEach(source, rs_json_member(added, "sources")) if (rs_is_general_key(source->string))
        rs_json_remove(added, source->string);
    rs_make_way_for(added ? added : json, merged, sources);
}

static cJSON *merge_layers(const GPtrArray *layers) {
    cJSON *merged = cJSON_CreateObject(), *sources = cJSON_CreateObject();
    for (guint i = layers->len; i-- > 0;) {
        const layer *self = layers->pdata[i];
        const cJSON *json = self->json, *own_sources = rs_json_member(json, "sources");
        if (rs_json_member(json, "extends")) cJSON_DeleteItemFromObjectCaseSensitive(merged, "description");
        if (i + 1 < layers->len && !self->preset) make_way_for(json, merged, sources);
        merge(merged, json, "", sources);
        if (own_sources) merge(sources, own_sources, "sources", NULL);
    }
    cJSON_DeleteItemFromObjectCaseSensitive(merged, "extends");
    cJSON_DeleteItemFromObjectCaseSensitive(merged, "written_by");
    cJSON_AddItemToObject(merged, "sources", sources);
    return merged;
}

static gboolean finish(rs_document *document, const char *const *settings, GError **error) {
    layer *top = settings && *settings ? add_layer(document, 0, RS_SETTINGS_ORIGIN) : NULL;
    if (top) top->json = cJSON_CreateObject();
    for (; top && *settings; settings++)
        if (!load_setting(top->json, *settings, error)) return FALSE;
    document->merged = merge_layers(document->layers);
    return TRUE;
}

rs_document *rs_document_load(const char *name_or_path, const char *const *settings, GError **error) {
    g_autoptr(rs_document) document = new_document();
    return load_chain(document, name_or_path, error) && finish(document, settings, error) ? g_steal_pointer(&document)
                                                                                          : NULL;
}

rs_document *rs_document_with(const rs_document *base, const char *const *settings, GError **error) {
    g_autoptr(rs_document) document = new_document();
    for (guint i = 0; i < base->layers->len; i++) {
        const layer *original = base->layers->pdata[i];
        layer *copy = add_layer(document, -1, original->origin);
        copy->json = cJSON_Duplicate(original->json, TRUE);
        copy->preset = original->preset;
    }
    return finish(document, settings, error) ? g_steal_pointer(&document) : NULL;
}

rs_document *rs_document_from_json(const cJSON *json, const char *origin, GError **error) {
    g_autoptr(rs_document) document = new_document();
    layer *top = add_layer(document, 0, origin);
    top->json = cJSON_Duplicate(json, TRUE);
    if (!check_layer(top, error) || !load_chain(document, cJSON_GetStringValue(rs_json_member(json, "extends")), error))
        return NULL;
    document->merged = merge_layers(document->layers);
    return g_steal_pointer(&document);
}

void rs_document_free(rs_document *document) {
    g_ptr_array_unref(document->layers);
    g_ptr_array_unref(document->losses);
    cJSON_Delete(document->merged);
    g_free(document);
}

const cJSON *rs_document_json(const rs_document *document) {
    return document->merged;
}

const cJSON *rs_document_value(const rs_document *document, const char *path) {
    const cJSON *rule = rs_schema_rule(path), *value = rs_json_find(document->merged, path);
    g_assert(rule);
    return value ? value : rs_json_member(rule, "default");
}

/* The layer whose value at @p path counts, or else the topmost. */
static const layer *layer_of(const rs_document *document, const char *path) {
    g_autofree char *key = g_strndup(path, strcspn(path, "["));
    for (guint i = 0; i < document->layers->len; i++) {
        const layer *self = document->layers->pdata[i];
        if (rs_json_find(self->json, key)) return self;
    }
    return document->layers->pdata[0];
}

gboolean rs_document_user_gave(const rs_document *document, const char *path) {
    return rs_json_find(document->merged, path) && !layer_of(document, path)->preset;
}

const char *rs_document_origin(const rs_document *document, const char *path) {
    return layer_of(document, path)->origin;
}

const GPtrArray *rs_document_losses(const rs_document *document) {
    return document->losses;
}

const char *rs_document_preset(const rs_document *document) {
    for (guint i = 0; i < document->layers->len; i++) {
        const layer *self = document->layers->pdata[i];
        if (self->preset) return self->origin;
    }
    return NULL;
}

static void add_paths(const cJSON *object, const char *prefix, GPtrArray *paths) {
    static const char *const not_values[] = {"$schema", "format",  "extends",    "description",
                                             "nodes",   "sources", "written_by", NULL};
    for (const cJSON *item = object->child; item; item = item->next) {
        g_autofree char *path = g_strconcat(prefix, *prefix ? "." : "", item->string, NULL);
        if (g_strv_contains(not_values, path) || g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
            continue;
        if (cJSON_IsObject(item))
            add_paths(item, path, paths);
        else
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
}

GPtrArray *rs_document_changes_after(const rs_document *document, const char *path) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    const layer *giver = layer_of(document, path);
    for (guint i = 0; document->layers->pdata[i] != giver; i++)
        add_paths(((const layer *)document->layers->pdata[i])->json, "", paths);
    return paths;
}

static gboolean has_source(const layer *self, const char *path) {
    const cJSON *source = NULL;
    cJSON_ArrayForEach(source, rs_json_member(self->json, "sources")) {
        size_t length = strlen(source->string);
        if (g_str_has_prefix(path, source->string) && (!path[length] || path[length] == '.')) return TRUE;
    }
    return FALSE;
}

GPtrArray *rs_document_typed_paths(const rs_document *document) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    add_paths(document->merged, "", paths);
    for (guint i = paths->len; i-- > 0;) {
        const layer *giver = layer_of(document, paths->pdata[i]);
        if (giver->preset || !rs_json_find(giver->json, paths->pdata[i]) || has_source(giver, paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
    }
    return paths;
}

gboolean rs_document_refuse(const rs_document *document, const char *path, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return rs_refuse(error, "%s: %s: %s", layer_of(document, path)->origin, path, problem);
}
