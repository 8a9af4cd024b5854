/* MPICH's operators and error handlers that carry a state. From MPICH 5 on, its Fortran library makes all of them so.
 */
#include "api/mpi/core/by_hand.h"

static void clear_op(void *self) {
    const rs_closure *closure = &((rs_mpi_op *)self)->closure;
    if (closure->destroy) closure->destroy(closure->state);
}

static void clear_errhandler(void *self) {
    const rs_closure *closure = &((rs_errhandler *)self)->closure;
    if (closure->destroy) closure->destroy(closure->state);
}

static int create_errhandler(const char *name, rs_kind handled, rs_callback *function, rs_closure closure,
                             MPI_Errhandler *errhandler) {
    rs_mpi_call call = {.name = name};
    rs_call_begin(&call);
    if (rs_check_pointer("errhandler", errhandler)) rs_create_errhandler(handled, function, errhandler);
    if (!rs_failed()) {
        rs_errhandler *made = rs_find(RS_KIND_ERRHANDLER, (intptr_t)*errhandler);
        made->closure = closure;
        made->object.clear = clear_errhandler;
    }
    return rs_call_end(&call);
}

#pragma GCC visibility push(default)

RS_BY_HAND(int, MPIX_Op_create_x, rs_callback *function, void (*destroy)(void *), int commute, void *state,
           MPI_Op *op) {
    rs_mpi_call call = {.name = "MPIX_Op_create_x"};
    rs_call_begin(&call);
    if (rs_check_pointer("op", op)) rs_mpi_op_create(function, commute, op);
    if (!rs_failed()) {
        rs_mpi_op *made = rs_find(RS_KIND_OP, (intptr_t)*op);
        made->closure = (rs_closure){.is_used = true, .state = state, .destroy = destroy};
        made->object.clear = clear_op;
    }
    return rs_call_end(&call);
}

#define CREATE_ERRHANDLER(name, kind)                                                                                  \
    RS_BY_HAND(int, name, rs_callback *function, void (*destroy)(void *), void *state, MPI_Errhandler *errhandler) {   \
        return create_errhandler(#name, kind, function,                                                                \
                                 (rs_closure){.is_used = true, .state = state, .destroy = destroy}, errhandler);       \
    }

CREATE_ERRHANDLER(MPIX_Comm_create_errhandler_x, RS_KIND_COMM)
CREATE_ERRHANDLER(MPIX_Win_create_errhandler_x, RS_KIND_WIN)
CREATE_ERRHANDLER(MPIX_File_create_errhandler_x, RS_KIND_FILE)

#pragma GCC visibility pop
