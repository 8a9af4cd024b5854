/* The Fortran bindings, for mpif.h and the module `mpi`, with the binary interface of MPICH's under gfortran. They are
 * a library of their own, on top of the C calls. Every argument comes by reference, and strings' lengths follow. */
#pragma once

#include <stddef.h>

#pragma GCC visibility push(default)
#include "mpi.h"

/* The common blocks of mpif.h, whose members stand for the special pointers. */
extern struct rs_first_block {
    MPI_Fint bottom, in_place;
    MPI_Status status_ignore;
} mpipriv1_;
extern struct rs_second_block {
    MPI_Status statuses_ignore;
    MPI_Fint errcodes_ignore;
} mpipriv2_;
extern MPI_Fint mpifcmb5_, mpifcmb9_;
#pragma GCC visibility pop

/** Defines pmpi_NAME_, and mpi_NAME_ as a weak alias that a profiler can replace. */
#define RS_FORTRAN(result, name, ...)                                                                                  \
    __attribute__((visibility("default"))) result mpi_##name##_(__VA_ARGS__)                                           \
        __attribute__((weak, alias("pmpi_" #name "_")));                                                               \
    __attribute__((visibility("default"))) result pmpi_##name##_(__VA_ARGS__)

void *rs_c_buffer(void *buffer);
MPI_Status *rs_c_status(void *status);
int *rs_c_weights(void *weights);

/* Room for any string that MPI takes or gives. */
typedef struct rs_c_text {
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
} rs_c_text;

/** Copy a Fortran string to @p room, without its trailing blanks. */
const char *rs_text_in(rs_c_text *room, const char *text, size_t length);
void rs_text_out(const rs_c_text *room, char *text, size_t length);

/** Fortran counts from 1. */
void rs_indices_out(int *indices, int count);
