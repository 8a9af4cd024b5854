#include "text/installed.h"

#include "text/input.h"

/* The build tree has the shape of an installation. */
char *rs_installed_folder(const char *relative, const char *must_hold, GError **error) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program) return NULL;
    g_autofree char *joined = g_build_filename(program, "../..", relative, NULL);
    g_autofree char *folder = g_canonicalize_filename(joined, NULL), *file = g_build_filename(folder, must_hold, NULL);
    if (g_file_test(file, G_FILE_TEST_EXISTS)) return g_steal_pointer(&folder);
    return rs_refuse_null(error, "%s is missing; install ranksim again with `cmake --install`", file);
}

char *rs_simgrid_part(const char *name, GError **error) {
    g_autofree char *folder = rs_installed_folder("lib/ranksim/simgrid", name, NULL);
    if (folder) return g_build_filename(folder, name, NULL);
    return rs_refuse_null(error,
                          "this ranksim was built without SimGrid; install libsimgrid-dev and g++, and build it again");
}
