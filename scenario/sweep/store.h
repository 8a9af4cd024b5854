/* Finished points, a file for each. A file's name is a hash of all that the result depends on, so that any number of
 * processes can fill one folder, and a changed input is never answered from it. */
#pragma once

#include "text/json.h"

typedef struct rs_store {
    const char *folder;  /* NULL keeps nothing */
    GHashTable *digests; /* of what each word names */
} rs_store;

rs_store rs_store_new(const char *folder);
void rs_store_clear(rs_store *store);

/** NULL if it is not there, or cannot be read. */
cJSON *rs_store_get(const rs_store *store, char *const *command);
gboolean rs_store_put(const rs_store *store, char *const *command, const char *json, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rs_store, rs_store_clear)
