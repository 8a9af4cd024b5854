/* Requests that the program carries out itself. In Fortran, its functions take their arguments by reference, and give
 * their result in one more. */
#include "api/mpi/library.h"
#include "api/mpi/messages/watchlist.h"

#include <stdlib.h>

static int accept_result(int result, const char *function) {
    if (result != MPI_SUCCESS)
        rs_fail(result, "the %s function of a generalized request returned %d", function, result);
    return result;
}

int rs_generalized_query(const rs_generalized *generalized, MPI_Status *status) {
    MPI_Status unwanted = {0};
    int result = MPI_SUCCESS;
    if (status == MPI_STATUS_IGNORE) status = &unwanted;
    rs_set_status(status, rs_no_message);
    if (generalized->in_fortran)
        ((void (*)(void *, MPI_Status *, int *))(rs_callback *)generalized->query)(generalized->extra_state, status,
                                                                                   &result);
    else if (generalized->query)
        result = generalized->query(generalized->extra_state, status);
    return accept_result(result, "query");
}

void rs_generalized_free(rs_generalized *generalized) {
    int result = MPI_SUCCESS;
    if (generalized->in_fortran)
        ((void (*)(void *, int *))(rs_callback *)generalized->discard)(generalized->extra_state, &result);
    else if (generalized->discard)
        result = generalized->discard(generalized->extra_state);
    accept_result(result, "free");
    free(generalized);
}

void rs_generalized_cancel(const rs_generalized *generalized, bool complete) {
    int result = MPI_SUCCESS;
    if (generalized->in_fortran)
        ((void (*)(void *, int *, int *))(rs_callback *)generalized->cancel)(generalized->extra_state, &(int){complete},
                                                                             &result);
    else if (generalized->cancel)
        result = generalized->cancel(generalized->extra_state, complete);
    accept_result(result, "cancel");
}

void rs_mpi_grequest_start(MPI_Grequest_query_function *query_fn, MPI_Grequest_free_function *free_fn,
                           MPI_Grequest_cancel_function *cancel_fn, void *extra_state, MPI_Request *request) {
    rs_mpi_request *made = rs_hold(rs_request_new(NULL));
    made->generalized =
        rs_copy(&(rs_generalized){query_fn, free_fn, cancel_fn, extra_state, false}, 1, sizeof(rs_generalized));
    made->active = true;
    made->pending = 1;
    RS_GIVE(request, made);
}

void rs_mpi_grequest_complete(MPI_Request request) {
    rs_mpi_request *found = RS_ARG(REQUEST, request);
    if (!found || !found->generalized || found->pending == 0) {
        rs_fail(MPI_ERR_REQUEST, "request is not a generalized one that is still incomplete");
        return;
    }
    found->pending = 0;
    rs_watchlist_note_end(found);
    rs_drop(found);
}
