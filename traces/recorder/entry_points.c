/* Each call is defined under both of its names: C programs use MPI_, and Fortran's bindings go straight to PMPI_. */
#include "traces/recorder/invocation.h"

#define PARAMETERS                                                                                                     \
    rs_word a, rs_word b, rs_word c, rs_word d, rs_word e, rs_word f, rs_word g, rs_word h, rs_word i, rs_word j,      \
        rs_word k, rs_word l, rs_word m

#define ENTRY_POINT(name, number, long_counts)                                                                         \
    __attribute__((visibility("default"))) int PMPI_##name(PARAMETERS) {                                               \
        static rs_entry_point entry = {number, "PMPI_" #name, .has_long_counts = (long_counts)};                       \
        return rs_intercept(&entry, (rs_word[]){a, b, c, d, e, f, g, h, i, j, k, l, m}, __builtin_return_address(0));  \
    }                                                                                                                  \
    __attribute__((visibility("default"), alias("PMPI_" #name))) int MPI_##name(PARAMETERS);

#define ONE(name, kind, detail, arguments) ENTRY_POINT(name, RS_MPI_##name, false)
#define BOTH(name, kind, detail, arguments)                                                                            \
    ENTRY_POINT(name, RS_MPI_##name, false) ENTRY_POINT(name##_c, RS_MPI_##name, true)

RS_RECORDED_CALLS(ONE, BOTH)
