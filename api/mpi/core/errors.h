/* Error codes and error handlers. */
#pragma once

#include "api/mpi/core/object.h"

/* Calls a handler that is written in another language. */
typedef void rs_errhandler_proxy(int kind, void *handle, int *code, rs_callback *function);

typedef struct rs_errhandler {
    rs_object object;
    rs_kind handled; /* by a function of the program's */
    rs_callback *function;
    rs_errhandler_proxy *proxy;
    rs_closure closure;
    bool fatal;
} rs_errhandler;

/* error_codes.c */
/** The name of the code's class, such as "MPI_ERR_TAG". */
const char *rs_error_name(int code);
int rs_last_used_code(void);

/* error_handlers.c */
void rs_predefine_errhandlers(void);
/** Whether an error that concerns @p subject, or if that is NULL, MPI_COMM_WORLD, ends the run. */
bool rs_errors_are_fatal(const rs_object *subject);
/** Give an error to the handler of @p subject, or if that is NULL, of MPI_COMM_WORLD.
 *  @return the code, which the handler may have changed. */
int rs_raise(rs_object *subject, int code, const char *reason);

void rs_create_errhandler(rs_kind handled, rs_callback *function, MPI_Errhandler *errhandler);
void rs_set_errhandler(rs_object *object, rs_errhandler *handler);
void rs_get_errhandler(const rs_object *object, MPI_Errhandler *errhandler);
void rs_call_errhandler(rs_object *object, int code);

/** The handle of MPI::ERRORS_THROW_EXCEPTIONS, which is not in mpi.h. */
intptr_t rs_abi_throwing_handler(void);
