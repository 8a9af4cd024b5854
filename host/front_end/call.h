/* A rank's call while the engine works on it, and the moving of its data. Data and time are separate: the bytes take
 * the shortest real path, whatever transport the model has them use. */
#pragma once

#include "host/ranks/state.h"

/* The front_end_data of an operation. */
typedef struct rs_host_call {
    rs_rank_process *process;
    rs_rank_lane *lane;
    int request_id;      /* RS_NO_REQUEST_ID unless the rank wants a completion */
    char *copy;          /* of the input; NULL while that is only in the rank's memory */
    bool input_consumed; /* nobody needs the input any more */
    void *table;         /* the request's, or NULL */
    rs_request request;
} rs_host_call;

/** The label for @p name at the call site of the lane's current request. */
const char *rs_host_label(const rs_rank_lane *lane, const char *name);

/** An operation for the lane's current request, with an empty spec of that @p kind. Its front_end_data is a new call,
 *  which takes over an uploaded input. */
rs_op *rs_host_new_op(rs_rank_lane *lane, rs_op_kind kind);

void rs_host_call_free(rs_host_call *call);

/** The whole input, copied to the host's memory if it is not there yet. The call owns it. */
const char *rs_host_call_input(rs_host_call *call);

/** Up to RS_BOUNCE_BYTES of the input. It is valid until a piece of any call is next asked for. */
const char *rs_host_call_input_piece(const rs_host_call *call, uint64_t offset, uint64_t bytes);

/** Copy as much of a send's input as fits the receive's buffer. Outside MPI, unequal sizes fail the run. */
void rs_host_call_deliver(rs_host_call *send, const rs_host_call *receive);

/** Carry out a remote access on the memory of @p target. A bad address fails the run. */
void rs_host_call_access(rs_host_call *access, rs_rank_process *target);
