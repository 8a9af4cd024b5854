/* The communication libraries: what each costs, which algorithms it has, and how it chooses among them. */
#pragma once

#include "models/collectives/algorithms/algorithms.h"
#include "platforms/document.h"
#include "sim/origin.h"
#include "sim/time.h"

enum { RS_MOST_CHANNELS = 64 };

/* What moves a rendezvous or a collective on while it is in the background. */
typedef enum rs_progress_engine {
    RS_PROGRESS_BY_ITSELF,
    RS_PROGRESS_OFFLOADED,
    RS_PROGRESS_IN_CALLS
} rs_progress_engine;

typedef struct rs_costs {
    rs_time overhead; /* of starting one send or receive */
    rs_time launch;   /* of starting a kernel, or a collective made of messages */
    rs_time block_overhead;
    bool local_copies;
    rs_progress_engine progress;
    uint64_t send_buffer; /* for each peer; 0 if there is no flow control */

    /* Each pair is for inside a node, and then for between nodes. */
    uint64_t eager_limit[2];
    double eager_time[2]; /* picoseconds a byte */
    rs_time rendezvous_overhead[2];
    rs_time hop_overhead[2][2];               /* [longer than a short message] */
    rs_time put_overhead[2], get_overhead[2]; /* of a block */
    double link_loss[2];                      /* how much more than its bytes a message takes of NVLink, and of a NIC */
    double copy_loss;                         /* and of the core that copies it */

    int rails, nics; /* for host memory; 0 is as many as there are */
    rs_time device_overhead, staging_overhead;
    uint64_t staging_chunk;
    uint64_t short_message;
    rs_time proxy_time; /* of the sender's core, for each remote access between nodes */
    bool keeps_to_rails;
    bool has_credits; /* a sender knows when the receiver is ready, without asking */
} rs_costs;

/* What a rule's size limit applies to. */
typedef enum rs_measure {
    RS_AS_GIVEN, /* the vector, or one block */
    RS_IN_TOTAL, /* all the blocks */
    RS_PER_RANK, /* the vector's share for each member of the largest power of two */
} rs_measure;

#define RS_ANY_RANKS INT32_MAX
#define RS_ANY_SIZE UINT64_MAX

#define RS_KIB(count) (UINT64_C(count) << 10)

typedef enum rs_condition {
    RS_ALWAYS,
    RS_POWER_OF_TWO,
    RS_SHARED_NODES,
    RS_SEVERAL_SHARED_NODES,
    RS_V_FORM,
    RS_USER_DEFINED, /* the operator is */
    RS_NONCOMMUTATIVE
} rs_condition;

typedef struct rs_band {
    uint64_t bytes_below;
    const rs_algorithm *algorithm;
} rs_band;

/* The first band that fits a call, of the first rule that has one, picks its algorithm. */
typedef struct rs_rule {
    rs_collective_kind kind;
    int ranks_below;
    rs_band bands[7];
    rs_measure measure;
    rs_condition condition;
} rs_rule;

struct rs_machine;
struct rs_op;
struct rs_pipeline;

typedef struct rs_library {
    const char *name, *title;
    rs_api api;
    bool on_gpus;                          /* its buffers are in GPU memory, and sizes are as nccl-tests gives them */
    const rs_algorithm *const *algorithms; /* ending with NULL */
    const rs_rule *rules;                  /* ending with one that has no bands */
    const struct rs_library *parent;       /* whose rules come after its own */
    rs_costs (*costs)(const rs_document *document);
    unsigned lacks;       /* RS_FOR() each collective that it has no call for, though its algorithms would do it */
    unsigned skips_empty; /* RS_FOR() each collective whose v form sends nothing for an empty block */
    /** A choice that takes more than rules. @return NULL to leave it to them, or if the run has failed. An algorithm
     *  that lays channels comes with its @p pipeline. */
    const rs_algorithm *(*tune)(struct rs_machine *machine, const struct rs_op *member, struct rs_pipeline *pipeline);
} rs_library;

/* After pmodels/mpich, src/mpi/coll; and open-mpi/ompi, coll_base_alltoallv.c and coll_basic_gatherv.c. */
enum {
    RS_OPENMPI_SKIPS_EMPTY = RS_FOR(RS_ALLTOALL) | RS_FOR(RS_GATHER) | RS_FOR(RS_SCATTER),
    RS_MPICH_SKIPS_EMPTY = RS_OPENMPI_SKIPS_EMPTY | RS_FOR(RS_ALLGATHER) | RS_FOR(RS_REDUCE_SCATTER),
};

extern const rs_library rs_mpich, rs_cray_mpich, rs_intel_mpi, rs_openmpi, rs_cuda, rs_nccl, rs_nvshmem,
    rs_nvshmem_ibgda;

const rs_library *rs_library_find(const char *name, GError **error);

/** The platform's MPI library. */
const rs_library *rs_usual_mpi(const rs_document *document);

/** @p wanted, unless the platform's MPI library is derived from it. */
const rs_library *rs_library_as_installed(const rs_library *wanted, const rs_document *document);

/** What stands behind @p api when the user has chosen @p chosen. OpenSHMEM runs on the MPI library's transport. */
const rs_library *rs_library_for(rs_api api, const rs_library *chosen, const rs_document *document);

/** The library's algorithms for @p kind. The array does not own them. */
GPtrArray *rs_library_algorithms(const rs_library *library, rs_collective_kind kind);

/** NULL if the library has no algorithm of that name for @p kind. */
const rs_algorithm *rs_library_algorithm(const rs_library *library, rs_collective_kind kind, const char *name);

const rs_algorithm *rs_library_choose(const rs_library *library, const rs_call *call);

/** The platform's "mpi" values. */
rs_costs rs_mpi_costs(const rs_document *document);
