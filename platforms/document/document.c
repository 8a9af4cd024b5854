#include "platforms/document/document.h"

#include "platforms/document/digest.h"
#include "platforms/document/document_json.h"
#include "platforms/document/filling.h"
#include "platforms/document/kind_layers.h"
#include "platforms/document/kinds.h"
#include "platforms/document/merge.h"
#include "platforms/document/part_choice.h"
#include "platforms/document/part_values.h"
#include "platforms/document/settings.h"
#include "text/refusal.h"

#include <string.h>

struct rs_document {
    GPtrArray *layers; /* of rs_layer, with the topmost first */
    cJSON *merged;
    rs_part_list parts;
    GHashTable *from_parts; /* the set of the paths whose values no layer gives, but the parts do */
    GHashTable *variants;   /* from an MPI library's rs_part to the document for it, made when it is first asked for */
    GMutex variants_lock;
    GArray *kinds;     /* of rs_listed_kind, or NULL if it lists none */
    GPtrArray *losses; /* Derived documents share this. */
    char *digest;      /* worked out once, when it is first asked for */
};

/* The document shares @p losses, or has none so far if that is NULL. */
static rs_document *new_document(GPtrArray *losses) {
    rs_document *document = g_atomic_rc_box_new(rs_document);
    *document = (rs_document){.layers = rs_layers_new(),
                              .from_parts = g_hash_table_new(g_str_hash, g_str_equal),
                              .losses = losses ? g_ptr_array_ref(losses) : g_ptr_array_new_with_free_func(g_free)};
    g_mutex_init(&document->variants_lock);
    return document;
}

/* Merge the layers, and fill in what the parts bring. A @p library takes the place of the platform's own. */
static void resolve(rs_document *document, const rs_part *library) {
    document->merged = rs_merge_layers(document->layers);
    cJSON *sources = cJSON_DetachItemFromObjectCaseSensitive(document->merged, "sources");
    document->parts = rs_chosen_parts(document->merged, sources, library);
    rs_add_part_values(document->merged, sources, &document->parts, document->from_parts);
    cJSON_AddItemToObject(document->merged, "sources", sources);
}

static void clear_kind(void *kind) {
    rs_document_free((rs_document *)((rs_listed_kind *)kind)->document);
}

static gboolean resolve_kinds(rs_document *document, GError **error) {
    const cJSON *kinds = rs_json_member(document->merged, "kinds");
    if (!kinds || !kinds->child) return TRUE;
    if (!rs_count_kinds(document->merged, document->layers, error)) return FALSE;
    document->kinds = g_array_new(FALSE, FALSE, sizeof(rs_listed_kind));
    g_array_set_clear_func(document->kinds, clear_kind);
    for (const cJSON *kind = kinds->child; kind; kind = kind->next) {
        rs_document *own = new_document(NULL);
        rs_listed_kind listed = {.name = kind->string, .nodes = (int)rs_json_number(kind, "nodes"), .document = own};
        g_array_append_val(document->kinds, listed);
        if (!rs_add_kind_layers(own->layers, document->layers, listed.name, error)) return FALSE;
        resolve(own, NULL);
    }
    return TRUE;
}

int rs_document_kind_count(const rs_document *document) {
    return document->kinds ? (int)document->kinds->len : 1;
}

rs_listed_kind rs_document_kind(const rs_document *document, int index) {
    return document->kinds
               ? g_array_index(document->kinds, rs_listed_kind, index)
               : (rs_listed_kind){.nodes = rs_document_value(document, "nodes")->valueint, .document = document};
}

/* Put a layer of the @p earlier settings and the new @p settings on top, if there are any, and merge all the layers. */
static gboolean finish(rs_document *document, const rs_layer *earlier, const char *const *settings, GError **error) {
    if (settings && *settings) {
        rs_layer *top = rs_layer_of_settings(earlier, settings, RS_SETTINGS_ORIGIN, error);
        if (!top) return FALSE;
        g_ptr_array_insert(document->layers, 0, top);
    }
    rs_add_network_of_kinds(document->layers);
    resolve(document, NULL);
    return resolve_kinds(document, error);
}

static rs_document *load(const char *name_or_path, const char *const *settings, GError **error) {
    g_autoptr(rs_document) document = new_document(NULL);
    if (!rs_layers_load(document->layers, name_or_path, document->losses, error)) return NULL;
    return finish(document, NULL, settings, error) ? g_steal_pointer(&document) : NULL;
}

/* A preset as it stands is asked for again and again, so it is resolved once, and shared. */
rs_document *rs_document_load(const char *name_or_path, const char *const *settings, GError **error) {
    static GMutex lock;
    static GHashTable *presets;
    const char *preset = settings && *settings ? NULL : rs_preset_called(name_or_path);
    if (!preset) return load(name_or_path, settings, error);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!presets) presets = g_hash_table_new(NULL, NULL);
    rs_document *document = g_hash_table_lookup(presets, preset);
    if (!document && (document = load(preset, NULL, error))) g_hash_table_insert(presets, (char *)preset, document);
    return document ? g_atomic_rc_box_acquire(document) : NULL;
}

rs_document *rs_document_derive(const rs_document *base, const char *const *settings, GError **error) {
    g_autoptr(rs_document) document = new_document(base->losses);
    const rs_layer *top = base->layers->pdata[0];
    bool replaces_top = top->kind == RS_LAYER_SETTINGS && settings && *settings;
    rs_layers_share(document->layers, base->layers, replaces_top ? 1 : 0);
    return finish(document, replaces_top ? top : NULL, settings, error) ? g_steal_pointer(&document) : NULL;
}

rs_document *rs_document_with(const rs_document *base, const char *const *settings, GError **error) {
    g_autoptr(rs_document) document = new_document(NULL);
    rs_layers_share(document->layers, base->layers, 0);
    return finish(document, NULL, settings, error) ? g_steal_pointer(&document) : NULL;
}

rs_document *rs_document_from_json(const cJSON *json, const char *origin, GError **error) {
    if (!rs_check_layer(json, origin, error)) return NULL;
    g_autoptr(rs_document) document = new_document(NULL);
    g_ptr_array_add(document->layers, rs_layer_new(RS_LAYER_FILE, origin, cJSON_Duplicate(json, TRUE)));
    const char *extended = cJSON_GetStringValue(rs_json_member(json, "extends"));
    if (!rs_layers_load(document->layers, extended, document->losses, error)) return NULL;
    return finish(document, NULL, NULL, error) ? g_steal_pointer(&document) : NULL;
}

const rs_document *rs_document_for_library(const rs_document *document, const char *name) {
    const rs_part *library = rs_part_called(name);
    if (!library || library == document->parts.parts[RS_PART_MPI]) return document;
    rs_document *base = (rs_document *)document;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&base->variants_lock);
    if (!base->variants) base->variants = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)rs_document_free);
    rs_document *variant = g_hash_table_lookup(base->variants, library);
    if (variant) return variant;
    variant = new_document(base->losses);
    rs_layers_share(variant->layers, base->layers, 0);
    resolve(variant, library);
    g_hash_table_insert(base->variants, (void *)library, variant);
    return variant;
}

const rs_part_list *rs_document_parts(const rs_document *document) {
    return &document->parts;
}

const char *rs_document_member(const rs_document *document, rs_part_kind kind) {
    if (kind == RS_PART_SITE) return document->parts.site;
    return document->parts.parts[kind] ? document->parts.parts[kind]->generation->name : NULL;
}

bool rs_document_is_shared(const rs_document *document, const char *path) {
    return g_hash_table_contains(document->from_parts, path);
}

static void clear_document(void *data) {
    rs_document *document = data;
    g_clear_pointer(&document->variants, g_hash_table_unref);
    g_clear_pointer(&document->kinds, g_array_unref);
    g_mutex_clear(&document->variants_lock);
    g_hash_table_unref(document->from_parts);
    g_ptr_array_unref(document->layers);
    g_ptr_array_unref(document->losses);
    cJSON_Delete(document->merged);
    g_free(document->digest);
}

void rs_document_free(rs_document *document) {
    g_atomic_rc_box_release_full(document, clear_document);
}

/* The libraries' costs differ from kind to kind, so a file that has kinds leaves them to the parts. */
static void remove_shared_cost(void *path, void *unused G_GNUC_UNUSED, void *file) {
    if (!g_str_has_prefix(path, "network.")) rs_remove_value(file, rs_json_member(file, "sources"), path);
}

cJSON *rs_document_dump(const rs_document *document, int nodes) {
    cJSON *file = cJSON_Duplicate(document->merged, TRUE), *count = rs_json_member(file, "nodes");
    cJSON_SetNumberHelper(count ? count : cJSON_AddNumberToObject(file, "nodes", 0), nodes);
    if (!document->kinds) return file;
    rs_json_remove(file, "nodes");
    g_hash_table_foreach(document->from_parts, remove_shared_cost, file);
    for (guint index = 0; index < document->kinds->len; index++) {
        rs_listed_kind kind = rs_document_kind(document, (int)index);
        rs_spell_out_kind(file, kind.name, MIN(kind.nodes, nodes), kind.document->merged);
        nodes -= MIN(kind.nodes, nodes);
    }
    return file;
}

/* The order of the kinds matters, and so does which of a kind and the platform has the last word on a value. */
static char *find_digest(const rs_document *document) {
    if (!document->kinds) return rs_digest_of_values(document->merged);
    g_autoptr(cJSON) all = cJSON_CreateObject();
    cJSON *digests = cJSON_AddArrayToObject(all, "kinds");
    for (int index = 0; index < rs_document_kind_count(document); index++)
        cJSON_AddItemToArray(digests, cJSON_CreateString(rs_values_digest(rs_document_kind(document, index).document)));
    return rs_digest_of_values(all);
}

const char *rs_values_digest(const rs_document *document) {
    char **digest = (char **)&document->digest;
    if (g_once_init_enter(digest)) g_once_init_leave(digest, find_digest(document));
    return *digest;
}

const cJSON *rs_document_json(const rs_document *document) {
    return document->merged;
}

const cJSON *rs_document_value(const rs_document *document, const char *path) {
    const cJSON *value = rs_json_find(document->merged, path);
    if (value) return value;
    const cJSON *rule = rs_schema_rule(path);
    g_assert(rule);
    return rs_json_member(rule, "default");
}

/* The topmost layer that gives @p path, or the topmost of all if none does. */
static const rs_layer *layer_of(const rs_document *document, const char *path) {
    g_autofree char *key = g_strndup(path, strcspn(path, "["));
    for (guint i = 0; i < document->layers->len; i++) {
        const rs_layer *layer = document->layers->pdata[i];
        if (rs_json_find(layer->json, key)) return layer;
    }
    return document->layers->pdata[0];
}

gboolean rs_document_user_gave(const rs_document *document, const char *path) {
    return rs_json_find(document->merged, path) && !rs_document_is_shared(document, path) &&
           layer_of(document, path)->kind != RS_LAYER_PRESET;
}

const char *rs_document_origin(const rs_document *document, const char *path) {
    return layer_of(document, path)->origin;
}

const GPtrArray *rs_document_losses(const rs_document *document) {
    return document->losses;
}

const char *rs_document_preset(const rs_document *document) {
    for (guint i = 0; i < document->layers->len; i++) {
        const rs_layer *layer = document->layers->pdata[i];
        if (layer->kind == RS_LAYER_PRESET) return layer->origin;
    }
    return NULL;
}

/* Add to @p paths, once each, those of the values under @p object that describe hardware or libraries. */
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

/* Whether the layers above number @p first only say again what the others do. Naming a part again may change other
 * values, so all are compared. */
static bool only_restate(const rs_document *document, guint first) {
    g_autoptr(rs_document) below = new_document(NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    rs_layers_share(below->layers, document->layers, first);
    resolve(below, NULL);
    add_paths(below->merged, "", paths);
    add_paths(document->merged, "", paths);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!cJSON_Compare(rs_json_find(below->merged, path), rs_json_find(document->merged, path), TRUE)) return false;
    }
    return true;
}

GPtrArray *rs_document_changes_after(const rs_document *document, const char *path) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    const rs_layer *layer = layer_of(document, path);
    guint above = 0;
    for (; document->layers->pdata[above] != layer; above++)
        add_paths(((const rs_layer *)document->layers->pdata[above])->json, "", paths);
    if (paths->len > 0 && only_restate(document, above)) g_ptr_array_set_size(paths, 0);
    return paths;
}

/* Whether "sources" in @p layer has an entry for @p path, or for an object that holds it. */
static gboolean has_source(const rs_layer *layer, const char *path) {
    const cJSON *source = NULL;
    cJSON_ArrayForEach(source, rs_json_member(layer->json, "sources")) {
        size_t length = strlen(source->string);
        if (g_str_has_prefix(path, source->string) && (!path[length] || path[length] == '.')) return TRUE;
    }
    return FALSE;
}

GPtrArray *rs_document_handwritten_paths(const rs_document *document) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    add_paths(document->merged, "", paths);
    for (guint i = paths->len; i-- > 0;) {
        const rs_layer *layer = layer_of(document, paths->pdata[i]);
        if (layer->kind == RS_LAYER_PRESET || !rs_json_find(layer->json, paths->pdata[i]) ||
            has_source(layer, paths->pdata[i]) || rs_document_is_shared(document, paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
    }
    guint preset = 0;
    while (preset < document->layers->len && ((rs_layer *)document->layers->pdata[preset])->kind != RS_LAYER_PRESET)
        preset++;
    if (paths->len > 0 && preset < document->layers->len && only_restate(document, preset))
        g_ptr_array_set_size(paths, 0);
    return paths;
}

gboolean rs_document_refuse(const rs_document *document, const char *path, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return rs_refuse(error, "%s: %s: %s", layer_of(document, path)->origin, path, problem);
}
