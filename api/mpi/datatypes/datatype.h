/* Datatypes, and the buffers that they describe. A type is a tree: nothing is flattened for longer than one walk. */
#pragma once

#include "api/mpi/core/object.h"

typedef struct rs_datatype rs_datatype;

/* Some blocks a stride apart, each of `length` elements of a type. */
typedef struct rs_part {
    rs_datatype *type;
    MPI_Aint displacement;
    MPI_Count length, blocks;
    MPI_Aint stride;
} rs_part;

/* The standard's groups of types, for which the operators are defined. */
typedef enum rs_family {
    RS_NO_FAMILY = 0,
    RS_C_INTEGER = 1 << 0,
    RS_OTHER_INTEGER = 1 << 1,
    RS_FLOATING = 1 << 2,
    RS_COMPLEX = 1 << 3,
    RS_LOGICAL = 1 << 4,
    RS_BYTE = 1 << 5,
    RS_PAIR = 1 << 6,
} rs_family;

struct rs_datatype {
    rs_object object;
    MPI_Count size, external_size;
    MPI_Count primitives; /* a pair is two */
    MPI_Aint lb, extent, true_lb, true_ub;
    bool marked_lb, marked_ub; /* set by resizing, rather than by the data */
    int alignment;
    bool dense; /* the data of one element is one run of memory, in order */
    bool committed;
    bool copied_for_free; /* it stands for blocks that a real library would send one by one */
    rs_datatype *basic;   /* the one predefined type that it is made of, or NULL */

    rs_element element; /* of a predefined type */
    rs_family family;
    rs_part *parts; /* of the others, and of pairs */
    MPI_Count part_count;
    struct rs_recipe *recipe;
};

typedef struct rs_buffer {
    MPI_Aint address;
    MPI_Count count;
    rs_datatype *type; /* may be NULL if the count is 0 */
} rs_buffer;

static inline MPI_Count rs_bytes(rs_buffer buffer) {
    return buffer.type ? buffer.count * buffer.type->size : 0;
}

static inline bool rs_is_contiguous(rs_buffer buffer) {
    return rs_bytes(buffer) == 0 ||
           (buffer.type->dense && (buffer.count == 1 || buffer.type->extent == buffer.type->size));
}

/** Where a contiguous buffer's data begins. */
static inline char *rs_start_of(rs_buffer buffer) {
    return (char *)(buffer.type ? buffer.address + buffer.type->true_lb : 0);
}

/* predefined.c */

void rs_predefine_datatypes(void);
/** Bytes that the library sends for its own ends, and that are moved even when the program's are only timed. */
rs_buffer rs_own_bytes(const void *address, size_t bytes);
/** The same, for one number that is to be reduced. */
rs_buffer rs_own_number(const int64_t *address);
bool rs_is_own(rs_buffer buffer);

/* layout.c */

/** A new type made of @p parts, which are copied. */
rs_datatype *rs_compose(const rs_part *parts, MPI_Count count) __attribute__((returns_nonnull));
/** For a type that has just been composed. They return it. */
rs_datatype *rs_resize(rs_datatype *type, MPI_Aint lb, MPI_Aint extent);
rs_datatype *rs_pad_as_struct(rs_datatype *type);

/** Check a buffer argument. It is empty if the call has failed. */
rs_buffer rs_arg_buffer(const char *name, const void *address, MPI_Count count, rs_datatype *type);

/* walk.c */

/** Gets each run of data in turn. @p primitive is NULL unless the walk is typed. @return false to stop. */
typedef bool rs_visit_fn(void *self, MPI_Aint address, MPI_Count bytes, const rs_datatype *primitive);

typedef struct rs_walk {
    rs_visit_fn *visit;
    void *self;
    MPI_Count skip, bytes; /* of the packed data: how much to pass over, and then how much to visit */
    bool typed;            /* a run holds only one primitive type */
} rs_walk;

void rs_walk_over(rs_buffer buffer, rs_walk walk);

/* Copy the first @p bytes of a buffer's data. */
void rs_pack(rs_buffer from, void *to, MPI_Count bytes);
void rs_unpack(const void *from, rs_buffer to, MPI_Count bytes);

/** Charge the rank for copying some of @p buffer. */
void rs_charge_copy(rs_buffer buffer, MPI_Count bytes);

/* external32.c: @p bytes are native ones. */

void rs_pack_external(rs_buffer from, void *to, MPI_Count bytes);
void rs_unpack_external(const void *from, rs_buffer to, MPI_Count bytes);

/* recipe.c */

/** @p type as it would be if each predefined type in it were what @p substitute gives. */
rs_datatype *rs_rebuild(rs_datatype *type, rs_datatype *(*substitute)(const void *, rs_datatype *), const void *self);

/* op.c */

typedef struct rs_mpi_op {
    rs_object object;
    rs_operator how;
    unsigned families;
    bool commutative, large;
    rs_callback *function;
    rs_callback *proxied; /* what the function gets as a fifth argument, if it stands in for one in C++ */
    rs_closure closure;
} rs_mpi_op;

void rs_predefine_ops(void);
rs_reduction rs_check_reduction(const rs_mpi_op *op, const rs_datatype *type, bool one_sided);
/** result = operand op result, for a user's operator and packed data. */
void rs_apply_user_op(const rs_mpi_op *op, rs_datatype *type, const char *operand, char *result, MPI_Count bytes);
