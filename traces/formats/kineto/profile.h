/* What matters in one rank's file from PyTorch's profiler. Times are from its origin. */
#pragma once

#include "text/json.h"
#include "traces/formats/mirror.h"

typedef enum rs_exchange_kind {
    RS_UNKNOWN_EXCHANGE,
    RS_COLLECTIVE_EXCHANGE,
    RS_SEND_EXCHANGE,
    RS_RECEIVE_EXCHANGE
} rs_exchange_kind;

/* What a kernel communicates, as far as some event says. */
typedef struct rs_exchange {
    rs_exchange_kind kind;
    rs_collective_kind collective;
    int64_t input_bytes, output_bytes; /* -1 if not known */
    int peer;                          /* within the group; -1 if not known */
    int group_size;                    /* 0 if not known */
    const char *group_name, *group_ranks;
    GArray *splits; /* of uint64_t: the bytes for each member; or NULL */
} rs_exchange;

typedef enum rs_profiled_kind {
    RS_GPU_WORK,
    RS_GPU_COPY,
    RS_GPU_EXCHANGE,
    RS_LAUNCH,
    RS_DEVICE_SYNC,
    RS_STREAM_SYNC, /* or an event's */
    RS_SOME_WAIT,   /* cudaStreamWaitEvent, which does not say for what */
    RS_KNOWN_WAIT,
    RS_ANNOTATION,
    RS_ANNOTATION_END,
    RS_EXCHANGE_CALL,
} rs_profiled_kind;

typedef struct rs_profiled {
    rs_profiled_kind kind;
    int label, thread, stream;
    int64_t correlation, line;
    rs_time begin, end;
    rs_time issued, returned; /* when the host's call began and ended */
    rs_exchange *exchange;
    int other_stream; /* of a known wait, which is for what came before its correlation */
} rs_profiled;

typedef struct rs_kineto {
    const char *path;
    int rank, world_size; /* -1 and 0 if the file does not say */
    char *host;
    cJSON *groups;       /* as PyTorch configured them */
    double origin, base; /* microseconds; their sum is the time since 1970 */
    rs_time first, last, host_end;
    int streams, main_stream;
    bool knows_waits;
    GArray *events; /* of rs_profiled, in the order that the host issued them */
    GPtrArray *exchanges;
} rs_kineto;

rs_kineto *rs_kineto_read(const char *path, rs_catalogue *catalogue, GError **error);
void rs_kineto_free(rs_kineto *profile);

/* issue_order.c */

/** Join each piece of GPU work to its launch and to what it communicates, and sort the events. */
void rs_kineto_order(rs_kineto *profile, GArray *launches, GArray *exchange_calls);

/* exchanges.c */

bool rs_is_exchange_kernel(const char *name);

/** From the name and arguments of a kernel, an operator or an annotation. The profile owns it. */
rs_exchange *rs_exchange_read(rs_kineto *profile, const char *name, const cJSON *arguments);
void rs_exchange_free(void *exchange);

/* The rank that a profile is being written as. */
typedef struct rs_casting {
    const rs_kineto *profile;
    rs_trace_writer *writer;
    int rank;
    const rs_mirror *mirror; /* NULL if the file is that rank's own */
    rs_time shift;           /* from the profile's times to the trace's */
} rs_casting;

/** Fill in @p step, whose offsets are put in @p offsets. @return FALSE if it is left out, or with an error. */
gboolean rs_exchange_step(const rs_casting *casting, const rs_exchange *exchange, rs_trace_step *step, GArray *offsets,
                          GError **error);

/* streams.c */

gboolean rs_kineto_write(const rs_casting *casting, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_kineto, rs_kineto_free)
