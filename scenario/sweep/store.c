#include "scenario/sweep/store.h"

#include "platforms/document.h"
#include "text/input.h"
#include "text/whole_file.h"

#include <errno.h>
#include <glob.h>
#include <string.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glob_t, globfree)

rs_store rs_store_new(const char *folder) {
    return (rs_store){folder, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

void rs_store_clear(rs_store *store) {
    g_hash_table_unref(store->digests);
}

static void add_text(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_file(GChecksum *sum, const char *path) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rb") : NULL;
    guchar block[BUFSIZ];
    while (file && !feof(file) && !ferror(file))
        g_checksum_update(sum, block, (gssize)fread(block, 1, sizeof block, file));
    if (file) fclose(file);
}

/* A trace may be named by its folder or by a prefix, and its parts may lie a folder deeper. */
static void add_trace(GChecksum *sum, const char *name) {
    g_autoptr(GString) literal = g_string_new(NULL);
    for (const char *letter = name; *letter; letter++)
        g_string_append_printf(literal, strchr("\\*?[", *letter) ? "\\%c" : "%c", *letter);
    const char *const endings[] = {g_file_test(name, G_FILE_TEST_IS_DIR) ? "/*" : "*", "/*/*"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *pattern = g_strconcat(literal->str, endings[i], NULL);
        g_auto(glob_t) found = {0};
        glob(pattern, 0, NULL, &found);
        for (size_t match = 0; match < found.gl_pathc; match++) add_file(sum, found.gl_pathv[match]);
    }
}

static char *digest_of(const char *word, gboolean may_be_trace) {
    static const char platform[] = "--platform=";
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(rs_document) document =
        g_str_has_prefix(word, platform) ? rs_document_load(word + strlen(platform), NULL, NULL) : NULL;
    g_autofree char *resolved = document ? rs_json_print_line(rs_document_json(document)) : NULL;
    add_text(sum, word);
    if (resolved)
        add_text(sum, resolved);
    else if (may_be_trace && *word && !g_file_test(word, G_FILE_TEST_IS_REGULAR))
        add_trace(sum, word);
    else
        add_file(sum, word[0] == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word);
    return g_strdup(g_checksum_get_string(sum));
}

static char *path_of(const rs_store *store, char *const *command) {
    enum { NAME_LENGTH = 32 };
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_text(sum, RS_VERSION);
    for (char *const *word = command; *word; word++) {
        gboolean may_be_trace = word > command && strcmp(command[0], "replay") == 0 &&
                                (word[-1][0] != '-' || strchr(word[-1], '=') || g_file_test(*word, G_FILE_TEST_IS_DIR));
        g_autofree char *key = g_strconcat(may_be_trace ? "trace " : "word ", *word, NULL);
        if (!g_hash_table_contains(store->digests, key))
            g_hash_table_insert(store->digests, g_strdup(key), digest_of(*word, may_be_trace));
        add_text(sum, g_hash_table_lookup(store->digests, key));
    }
    return g_strdup_printf("%s/%.*s.json", store->folder, NAME_LENGTH, g_checksum_get_string(sum));
}

cJSON *rs_store_get(const rs_store *store, char *const *command) {
    g_autofree char *path = store->folder ? path_of(store, command) : NULL, *text = NULL;
    return path && g_file_get_contents(path, &text, NULL, NULL) ? cJSON_Parse(text) : NULL;
}

gboolean rs_store_put(const rs_store *store, char *const *command, const char *json, GError **error) {
    if (!store->folder) return TRUE;
    if (g_mkdir_with_parents(store->folder, 0777) != 0)
        return rs_refuse(error, "%s: cannot hold the finished points: %s; name another folder with --store",
                         store->folder, g_strerror(errno));
    g_autofree char *path = path_of(store, command);
    g_autoptr(rs_whole_file) file = rs_whole_file_open(path, error);
    if (file) fputs(json, file->stream);
    return file && rs_whole_file_commit(file, error);
}
