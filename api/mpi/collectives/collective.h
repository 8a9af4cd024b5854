/* Collectives. Inside a group, one is a single step for the host, whatever the algorithm. Between neighbours, and for
 * the most part between two groups, it is a message for each peer. */
#pragma once

#include "api/mpi/messages/request.h"

/* blocks.c: a buffer with a block for each peer. There are none if the call has failed. */

typedef struct rs_blocks {
    int count;
    rs_buffer first;
    MPI_Aint stride;
    rs_buffer *uneven; /* or NULL */
} rs_blocks;

/* The arguments of a v or w form. */
typedef struct rs_block_list {
    const void *address;
    rs_numbers counts, displacements;
    MPI_Datatype type;
    const MPI_Datatype *types; /* if there are these, the displacements are in bytes */
} rs_block_list;

rs_buffer rs_raw_buffer(const char *name, const void *address, MPI_Count count, MPI_Datatype type);
rs_blocks rs_equal_blocks(rs_buffer first, int count);
/** The same buffer, @p count times. */
rs_blocks rs_repeated_block(rs_buffer only, int count);
rs_blocks rs_uneven_blocks(const char *name, rs_block_list list, int count);
/** Blocks that have no displacements, and follow each other. */
rs_blocks rs_consecutive_blocks(const char *name, const void *address, rs_numbers counts, rs_datatype *type, int count);

rs_buffer rs_block(const rs_blocks *blocks, int index);
/** All the blocks, as one buffer. */
rs_buffer rs_joined(const rs_blocks *blocks);

/* collective.c */

typedef struct rs_collective_call {
    rs_collective_kind kind;
    int root;
    MPI_Count bytes; /* of the vector, or of this rank's block */
    bool uneven;
    const rs_blocks *blocks;   /* where this rank knows them all */
    const rs_blocks *incoming; /* of an all-to-all */
    rs_buffer input, output;
    rs_mpi_op *op;
    bool abstains; /* from a reduction */
} rs_collective_call;

/** Every member makes one of these for each collective, even if it has no part in it. */
rs_mpi_request *rs_collective_request_new(rs_comm *comm);
/** Have the request's collectives run among just the root of an intercommunicator, as member 0, and the other group. */
void rs_narrow_to_root(rs_mpi_request *request, int root);
void rs_add_collective(rs_mpi_request *request, rs_collective_call call);
void rs_submit_collective(rs_comm *comm, rs_collective_call call);

/** Where a collective's message goes. Its @p slot, below 64, tells it from others between the same two ranks. */
rs_address rs_collective_address(const rs_comm *comm, int peer, int slot);

/** Fail the call if two buffers that should differ are the same. */
bool rs_check_not_aliased(rs_buffer input, rs_buffer output);

/* own.c: the library's own collectives, among all members. Their results are in scratch memory. */

void rs_own_bcast(rs_comm *comm, int root, void *data, size_t bytes);
void *rs_own_allgather(rs_comm *comm, const void *data, size_t bytes);
/** Send each of @p count items to its owner. @return those that this rank gets, and their count in @p count. */
void *rs_own_deliver(rs_comm *comm, const void *items, size_t size, const int *owners, size_t *count);

/** Memory that all members map, starting as zeros. NULL if the call has failed. */
void *rs_map_together(rs_comm *comm, uint64_t bytes, uint64_t *offset);

/* movement.c */

/** With MPI_IN_PLACE, @p out is @p in. */
void rs_transpose(rs_comm *comm, const rs_blocks *out, const rs_blocks *in);
