/* A platform as written: a file or preset, what it extends, and --set on top. Every value has passed the schema, so
 * reading one cannot fail; a key that nobody gave has the schema's default. */
#pragma once

#include "text/json.h"
#include "text/units.h"

typedef struct rs_document rs_document;

/* How messages name the layer of the settings. */
#define RS_SETTINGS_ORIGIN "--set"

/** @p settings are "PATH=VALUE" strings ending with NULL, or NULL for none. */
rs_document *rs_document_load(const char *name_or_path, const char *const *settings, GError **error);

/** From a platform file's contents, which are copied. */
rs_document *rs_document_from_json(const cJSON *json, const char *origin, GError **error);

/** A copy, with more settings on top. The settings of one call are one layer, so a technology among them displaces the
 *  rates of the layers below, but not a rate that is given beside it. */
rs_document *rs_document_with(const rs_document *base, const char *const *settings, GError **error);
void rs_document_free(rs_document *document);

/** All layers as one platform file that extends nothing. */
const cJSON *rs_document_json(const rs_document *document);

/** NULL if the key has neither a value nor a default. */
const cJSON *rs_document_value(const rs_document *document, const char *path);

/** Ending with NULL. The array does not own them. */
GPtrArray *rs_preset_names(void);

/** Whether the user's own files or settings give @p path, rather than a preset or a default. */
gboolean rs_document_user_gave(const rs_document *document, const char *path);

/** The file or preset that gives the value at @p path, or RS_SETTINGS_ORIGIN. */
const char *rs_document_origin(const rs_document *document, const char *path);

/** The paths of the values in force that someone typed: the settings, and whatever has no source in their files. */
GPtrArray *rs_document_typed_paths(const rs_document *document);

/** Sentences on what was left out of a platform that was read from another format. */
const GPtrArray *rs_document_losses(const rs_document *document);

/** The first preset in the chain of what the platform extends, as it is spelt there; NULL if there is none. */
const char *rs_document_preset(const rs_document *document);

/** The paths of the hardware and library values that are given on top of the file that gives @p path. */
GPtrArray *rs_document_changes_after(const rs_document *document, const char *path);

/* These give 0 or NULL for a key without a value. */
double rs_document_number(const rs_document *document, const char *path);
int rs_document_int(const rs_document *document, const char *path);
gboolean rs_document_flag(const rs_document *document, const char *path);
const char *rs_document_text(const rs_document *document, const char *path);
double rs_document_rate(const rs_document *document, const char *path);
int64_t rs_document_duration(const rs_document *document, const char *path);
uint64_t rs_document_size(const rs_document *document, const char *path);

/** Whether the choice at @p path is @p word. */
gboolean rs_document_is(const rs_document *document, const char *path, const char *word);

/** Read a value that has passed the schema, or give @p fallback if it is NULL. */
double rs_quantity_or(const cJSON *value, rs_quantity quantity, double fallback);

/** Refuse the value at @p path, naming the file that gave it. The path may go on with "[index]...". @return FALSE. */
gboolean rs_document_refuse(const rs_document *document, const char *path, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_document, rs_document_free)
