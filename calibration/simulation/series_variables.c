#include "calibration/simulation/series_variables.h"

#include "calibration/simulation/series_run.h"
#include "scenario/variables/variables.h"
#include "text/caveat.h"

#include <string.h>

gboolean rs_add_series_variables(rs_series *series, const char *const *given, const rs_document *document,
                                 GPtrArray *notes, GError **error) {
    if (!series->variables && !given) return TRUE;
    const rs_library *library = rs_series_library(series, document),
                     *mpi = rs_library_for(RS_API_MPI, library, document);
    rs_variable_sources sources = {.recorded = (const char *const *)series->variables, .given = given};
    g_autoptr(rs_variables) variables = rs_variables_new(sources, document, mpi, 1U << library->api, error);
    if (!variables) return FALSE;
    for (; given && *given; given++) {
        g_autofree char *name = g_strstrip(g_strndup(*given, strcspn(*given, "=")));
        const char *value = rs_variable_value(variables, name);
        if (value) series->variables = g_environ_setenv(series->variables, name, value, TRUE);
    }
    g_autoptr(GArray) caveats = rs_caveats_new();
    g_strfreev(rs_account_for_variables(variables, mpi, 1U << library->api, caveats));
    for (guint i = 0; i < caveats->len; i++) {
        const rs_caveat *caveat = &g_array_index(caveats, rs_caveat, i);
        /* The other kinds depend on the platform, and a series that names its own may be simulated on that. */
        if (caveat->kind == RS_CAVEAT_NOT_FOLLOWED || !series->platform)
            g_ptr_array_add(notes, g_strconcat(series->id, ": ", caveat->text, NULL));
    }
    return TRUE;
}
