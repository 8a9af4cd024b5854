/* Every call, stamped from the table. The usual name is a weak alias, which a profiler can take over. */
#define RANKSIM_NO_GENERICS
#include "api/shmem/library.h"

#include <string.h>

/* The specification's signatures have hints and work arrays that we have no use for. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* NOLINTBEGIN(bugprone-macro-parentheses, misc-unused-parameters, bugprone-reserved-identifier) */
#define DEFINE(R, name, context, parameters, ...)                                                                      \
    R p##name parameters {                                                                                             \
        __attribute__((unused)) ranksim_site at = {#name, RANKSIM_THREAD, context};                                    \
        __VA_ARGS__;                                                                                                   \
    }                                                                                                                  \
    R name parameters __attribute__((weak, alias("p" #name)));

#define PLAIN(R, name, parameters, ...) DEFINE(R, shmem_##name, SHMEM_CTX_DEFAULT, parameters, __VA_ARGS__)
#define WITH_CONTEXT(R, name, parameters, ...)                                                                         \
    DEFINE(R, shmem_ctx_##name, ctx, (shmem_ctx_t ctx, RANKSIM_LIST parameters), __VA_ARGS__)
#define BARE(R, name, parameters, ...) DEFINE(R, name, SHMEM_CTX_DEFAULT, parameters, __VA_ARGS__)

RANKSIM_SHMEM_CALLS(PLAIN)
RANKSIM_SHMEM_ACCESSES(WITH_CONTEXT)
RANKSIM_SHMEM_OLDEST(BARE)
/* NOLINTEND(bugprone-macro-parentheses, misc-unused-parameters, bugprone-reserved-identifier) */
