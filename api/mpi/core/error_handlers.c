#include "api/mpi/library.h"

#include <stdio.h>
#include <stdlib.h>

static rs_errhandler *new_handler(bool fatal) {
    rs_errhandler *handler = rs_object_new(RS_KIND_ERRHANDLER, sizeof *handler, NULL);
    handler->fatal = fatal;
    return handler;
}

void rs_predefine_errhandlers(void) {
    rs_predefine(new_handler(true), (intptr_t)MPI_ERRORS_ARE_FATAL, "");
    rs_predefine(new_handler(true), (intptr_t)MPI_ERRORS_ABORT, "");
    rs_predefine(new_handler(false), (intptr_t)MPI_ERRORS_RETURN, "");
    rs_predefine(new_handler(false), rs_abi_throwing_handler(), "");
}

bool rs_errors_are_fatal(const rs_object *subject) {
    if (!subject) subject = rs_find(RS_KIND_COMM, (intptr_t)MPI_COMM_WORLD);
    return !subject || !subject->errhandler || subject->errhandler->fatal;
}

int rs_raise(rs_object *subject, int code, const char *reason) {
    if (!subject) subject = rs_find(RS_KIND_COMM, (intptr_t)MPI_COMM_WORLD);
    if (rs_errors_are_fatal(subject)) {
        char message[2 * MPI_MAX_ERROR_STRING];
        snprintf(message, sizeof message, "%s (%s)", reason, rs_error_name(code));
        rs_client_abort(EXIT_FAILURE, message);
    }
    const rs_errhandler *handler = subject->errhandler;
    if (!handler->function) return code;
    union {
        MPI_Comm comm_or_win;
        MPI_File file;
    } handle = {.file = MPI_FILE_NULL};
    if (subject->kind != RS_KIND_FILE)
        handle.comm_or_win = (MPI_Comm)rs_handle(subject);
    else if (subject != rs_no_file())
        handle.file = (MPI_File)rs_handle(subject);
    if (handler->closure.is_used && subject->kind == RS_KIND_FILE)
        ((void (*)(MPI_File, int, void *))handler->function)(handle.file, code, handler->closure.state);
    else if (handler->closure.is_used)
        ((void (*)(MPI_Comm, int, void *))handler->function)(handle.comm_or_win, code, handler->closure.state);
    else if (handler->proxy)
        handler->proxy((int)subject->kind, &handle, &code, handler->function);
    else
        ((MPI_Comm_errhandler_function *)handler->function)(&handle.comm_or_win, &code);
    return code;
}

void rs_create_errhandler(rs_kind handled, rs_callback *function, MPI_Errhandler *errhandler) {
    if (!rs_check_pointer("function", function ? "" : NULL)) return;
    rs_errhandler *handler = new_handler(false);
    handler->handled = handled;
    handler->function = function;
    RS_GIVE(errhandler, handler);
}

void rs_set_errhandler(rs_object *object, rs_errhandler *handler) {
    if (handler->function && handler->handled != object->kind) {
        rs_fail(MPI_ERR_ARG, "errhandler was made for another kind of object");
        return;
    }
    rs_errhandler *before = object->errhandler;
    object->errhandler = rs_hold(handler);
    rs_drop(before);
}

void rs_get_errhandler(const rs_object *object, MPI_Errhandler *errhandler) {
    *errhandler = MPI_ERRORS_ARE_FATAL;
    if (object->errhandler) RS_GIVE(errhandler, object->errhandler);
}

void rs_call_errhandler(rs_object *object, int code) {
    char text[MPI_MAX_ERROR_STRING], reason[MPI_MAX_ERROR_STRING + 64];
    int length = 0;
    rs_mpi_error_string(code, text, &length);
    snprintf(reason, sizeof reason, "the program raised error %d, \"%s\"", code, text);
    rs_raise(object, code, reason);
}

void rs_mpi_errhandler_free(MPI_Errhandler *errhandler) {
    RS_FREE(ERRHANDLER, errhandler);
}
