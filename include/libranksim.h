/* libranksim: ranksim's predictions and replays, for programs. docs/library.md has an example, and says how to link.
 *
 * - The library never exits, prints, forks or changes the state of the process, and a failed call leaves nothing to
 *   free but its error. Only running out of memory aborts, as it does in GLib.
 * - Any number of threads may call it at once. Platforms and results never change, so threads may share them.
 * - A request's values are text, written as on the command line: "1GiB", "2:128" or "2,8,32". Each field is named after
 *   its option, an error names it by that option, and NULL or false leaves it at its default. Requests gain fields from
 *   release to release, so fill them in with designated initialisers.
 * - Nothing that is passed in has to outlive the call. Times are in microseconds, and bandwidths in 10^9 bytes a
 * second.
 *
 * A program that runs *under* ranksim wants <ranksim.h> instead. */
#ifndef LIBRANKSIM_H
#define LIBRANKSIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/** The release, such as "0.1.0". */
const char *ranksim_version(void);

/** Free text that a function below has returned as `char *`. NULL passes, as it does for all the functions that free.
 */
void ranksim_text_free(char *text);

/* Errors */

/* The values are the command's exit statuses. */
typedef enum ranksim_status {
    RANKSIM_FAILED = 1,      /* the simulation began, but could not finish */
    RANKSIM_BAD_INPUT = 2,   /* the request, or a file that it names, was refused */
    RANKSIM_DEADLOCK = 3,    /* the trace's ranks wait for each other */
    RANKSIM_CANCELLED = 130, /* by the request's should_cancel */
} ranksim_status;

/* A function that fails returns NULL. It also sets *error, unless `error` is NULL. */
typedef struct ranksim_error {
    ranksim_status status;
    const char *message; /* what the command would print after "ranksim: ": the place, the value and the way out */
} ranksim_error;

void ranksim_error_free(ranksim_error *error);

/* Platforms */

typedef struct ranksim_platform ranksim_platform;

/** The name of preset number @p index, or NULL after the last. */
const char *ranksim_preset_name(size_t index);

/** Load a preset or a JSON file. @p settings are changes as --set takes them, "PATH=VALUE", ending with NULL; or NULL
 *  for none. */
ranksim_platform *ranksim_platform_load(const char *name_or_path, const char *const *settings, ranksim_error **error);

/** A new platform, which is @p base with further @p settings. No file is read again, and either may be freed first. */
ranksim_platform *ranksim_platform_with(const ranksim_platform *base, const char *const *settings,
                                        ranksim_error **error);

/** The value at a dotted @p path such as "node.gpu.count", as JSON: the one that was given, or else the default, or
 *  else null. With NULL for the path, the whole platform as a file that extends nothing. */
char *ranksim_platform_json(const ranksim_platform *platform, const char *path, ranksim_error **error);

/** Results that were made on the platform stay valid. */
void ranksim_platform_free(ranksim_platform *platform);

/* Requests */

/* What predictions and replays have in common. */
typedef struct ranksim_options {
    const char *const *settings;   /* further changes to the platform, as for ranksim_platform_load() */
    const char *library;           /* such as "nccl", "openmpi", "openmpi5", "mpich" or "nvshmem" */
    const char *const *algorithms; /* to force, as "NAME" or "COLLECTIVE=NAME", ending with NULL */
    const char *ranks_per_node;
    const char *map_by;   /* such as "node" or "ppr:2:socket" */
    const char *seed;     /* varies hashed routes and noise */
    bool plain;           /* simulate every message of pipelines and repeated rounds */
    bool rough;           /* take coarse shortcuts for a large MPI all-to-all or reduce-scatter */
    bool what_if;         /* simulate again with each resource improved; this starts threads, and joins them */
    bool efficiency;      /* work out the POP efficiencies, in the same way */
    bool report;          /* keep what the page of RANKSIM_HTML needs to draw the timeline and the machine */
    const char *timeline; /* a file to write: OTF2 if its name ends in .otf2, or else for Perfetto */

    /* A long simulation calls this in the caller's thread, about 20 times a second, and fails once it returns true. */
    bool (*should_cancel)(void *cancel_data);
    void *cancel_data;

    const struct rs_command_hooks *hooks; /* for the ranksim command alone; leave it NULL */

    /* -x: variables of the real libraries, as "NCCL_ALGO=Ring", ending with NULL. A bare name takes its value from the
     * environment. */
    const char *const *variables;
} ranksim_options;

/* One collective on an idle machine. The result has a row for each number of nodes and each size, and with the
 * algorithm "all" for each algorithm too. */
typedef struct ranksim_predict_request {
    const char *collective; /* such as "allreduce" */
    const char *sizes;      /* one size, a list such as "1MiB,1GiB", or a range that doubles such as "8:1GiB" */
    const char *size;       /* just one, in the place of `sizes` */
    const char *nodes;      /* one number, a list or a range; the platform's own by default */
    const char *buffers;    /* "host" or "device" */
    const char *group_size, *group_stride; /* run the collective in all such groups of ranks at once */
    ranksim_options options;
} ranksim_predict_request;

/* A trace in any format that `ranksim replay` reads. The result has one row. */
typedef struct ranksim_replay_request {
    const char *trace; /* a file, a folder or a prefix */
    const char *ranks; /* -np: let one rank's PyTorch or Chakra file stand for this many */
    const char *nodes;
    const char *const *hosts; /* lists such as "a:4,b:4", ending with NULL */
    const char *hostfile;
    const char *compute_scale; /* multiplies the time of compute */
    const char *region;        /* report on this region only */
    const char *window;        /* report on this part of the recorded time only, such as "2s:2.5s" */
    ranksim_options options;
} ranksim_replay_request;

/* Results. The fields have the names and meanings of the keys that --json writes. */

/* A part of the critical path. */
typedef struct ranksim_cause {
    const char *name; /* such as "latency", "nvlink" or "compute" */
    double time_us;
} ranksim_cause;

/* The same simulation with one thing changed. */
typedef struct ranksim_what_if {
    const char *change;
    const char *options; /* that make the change on the command line, or NULL */
    double time_us;      /* INFINITY if the change is impossible, or slower than the original */
} ranksim_what_if;

typedef struct ranksim_row {
    int nodes, ranks, ranks_per_node;
    double time_us;

    /* Of a prediction; 0 or NULL in a replay. Only NCCL's pipelines have a protocol. */
    uint64_t bytes;
    double algbw_GBps, busbw_GBps;
    const char *algorithm, *protocol;

    double recorded_time_us; /* of a replay whose trace has times; otherwise NAN */

    const ranksim_cause *critical_path; /* its parts add up to time_us */
    size_t cause_count;
    const char *limited_by; /* the name of the largest part */
    const char *bottleneck; /* its kind, such as "bandwidth" or "slow-rank" */
    const char *culprit;    /* a rank or a piece of hardware, or NULL */
    const char *verdict;    /* a sentence on the two */

    /* The error that the fit left on measurements of this very case, where 0.1 is 10%. If there are none, both are NAN,
     * and error_unknown says why; otherwise that is NULL. */
    double median_error, p90_error;
    const char *error_unknown;

    const ranksim_what_if *what_ifs; /* on request, for the last size only; the fastest first */
    size_t what_if_count;

    /* The 80% interval of a prediction: four real runs in five are expected to lie within it. NAN in a replay. */
    double time_low_us, time_high_us;
} ranksim_row;

/* Something that was left out, guessed, not followed or never measured. Show these wherever the times are shown. */
typedef struct ranksim_caveat {
    const char *kind; /* such as "compute-left-out" or "not-measured" */
    const char *text;
} ranksim_caveat;

/* It owns all that it points to. */
typedef struct ranksim_result {
    const char *platform, *library;
    const ranksim_row *rows;
    size_t row_count;
    const ranksim_caveat *caveats;
    size_t caveat_count;
    const char *const *warnings; /* what the command would print on stderr, such as a setting without effect */
    size_t warning_count;
    const char *const *variables; /* the libraries' variables that were followed, as "NAME=VALUE" */
    size_t variable_count;
} ranksim_result;

/** With NULL for @p platform, it is cpu-hdr. */
ranksim_result *ranksim_predict(const ranksim_platform *platform, const ranksim_predict_request *request,
                                ranksim_error **error);

/** With NULL for @p platform, it is the preset that the trace was recorded on, or else one that suits the trace. */
ranksim_result *ranksim_replay(const ranksim_platform *platform, const ranksim_replay_request *request,
                               ranksim_error **error);

typedef enum ranksim_format {
    RANKSIM_TEXT, /* what the command prints */
    RANKSIM_JSON, /* what --json writes, which has more detail than the rows */
    RANKSIM_HTML, /* the page that --report writes */
    RANKSIM_SVG,  /* the page's charts of time and bandwidth; "" for a replay, or a prediction of one row */
} ranksim_format;

/** The result in the command's own bytes. @return NULL only for an unknown format. */
char *ranksim_result_format(const ranksim_result *result, ranksim_format format);

void ranksim_result_free(ranksim_result *result);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
