#include "cli/platform_notes.h"

#include "platforms/unused.h"
#include "text/words.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

void rs_print_platform_notes(const rs_document *document) {
    g_autoptr(GPtrArray) notes = rs_unused_values(document);
    for (guint i = 0; i < notes->len; i++) fprintf(stderr, "ranksim: warning: %s\n", (char *)notes->pdata[i]);
}

void rs_print_other_libraries_settings(const rs_document *document, const char *library) {
    const char *others = strcmp(library, "nccl") == 0           ? "mpi. nvshmem. storage."
                         : g_str_has_prefix(library, "nvshmem") ? "mpi. storage."
                                                                : "nccl. nvshmem. storage. network.sharp";
    g_autoptr(GPtrArray) paths = rs_document_typed_paths(document);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        bool is_overruled = strcmp(path, "mpi.library") == 0 && !rs_document_is(document, path, library);
        if (strcmp(rs_document_origin(document, path), RS_SETTINGS_ORIGIN) == 0 &&
            (is_overruled || (rs_begins_with_any(path, others) && strcmp(path, "mpi.staging_chunk") != 0)))
            fprintf(stderr,
                    "ranksim: warning: --set: %s: has no effect on a collective of %s; --library chooses the library\n",
                    path, library);
    }
}
