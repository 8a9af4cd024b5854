/* How the program made a datatype: the constructor and its arguments, from which the type is built and decoded. */
#pragma once

#include "api/mpi/datatypes/datatype.h"

/* Where a number goes when the type is decoded. A large constructor's counts and addresses are all large. */
typedef enum rs_role { RS_INTEGER, RS_ADDRESS, RS_LARGE, RS_COUNT } rs_role;

typedef struct rs_recipe {
    rs_object object;
    int combiner;
    MPI_Count *numbers; /* in the order of the constructor's arguments */
    uint8_t *roles;
    rs_datatype **types;
    MPI_Count number_count, type_count;
} rs_recipe;

rs_recipe *rs_recipe_new(int combiner);
void rs_recipe_add(rs_recipe *recipe, rs_role role, MPI_Count number);
void rs_recipe_add_all(rs_recipe *recipe, rs_role role, const char *name, rs_numbers numbers, MPI_Count count);
void rs_recipe_add_type(rs_recipe *recipe, rs_datatype *type);

/** Check the arguments, and build the type. NULL if the call has failed. */
rs_datatype *rs_recipe_build(rs_recipe *recipe);

/* arrays.c */
rs_datatype *rs_build_subarray(const MPI_Count *arguments, rs_datatype *element);
rs_datatype *rs_build_darray(const MPI_Count *arguments, rs_datatype *element);

/* predefined.c */
/** The smallest Fortran type that has that precision and range. */
rs_datatype *rs_fortran_kind(int combiner, MPI_Count precision, MPI_Count range);
