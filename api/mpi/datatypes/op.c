/* Operators. The host applies the built-in ones; the program's own run here. */
#include "api/mpi/library.h"

#include <limits.h>
#include <stdlib.h>

enum {
    INTEGERS = RS_C_INTEGER | RS_OTHER_INTEGER,
    ORDERED = INTEGERS | RS_FLOATING,
    NUMBERS = ORDERED | RS_COMPLEX,
    TRUTHS = INTEGERS | RS_LOGICAL,
    BITS = INTEGERS | RS_BYTE,
};

#define BUILT_IN(name, how, families)                                                                                  \
    { MPI_##name, "MPI_" #name, how, families }

static const struct {
    MPI_Op handle;
    const char *name;
    rs_operator how;
    unsigned families;
} built_in[] = {
    BUILT_IN(MAX, RS_MAX, ORDERED),
    BUILT_IN(MIN, RS_MIN, ORDERED),
    BUILT_IN(SUM, RS_SUM, NUMBERS),
    BUILT_IN(PROD, RS_PRODUCT, NUMBERS),
    BUILT_IN(LAND, RS_LOGICAL_AND, TRUTHS),
    BUILT_IN(LOR, RS_LOGICAL_OR, TRUTHS),
    BUILT_IN(LXOR, RS_LOGICAL_XOR, TRUTHS),
    BUILT_IN(BAND, RS_BITWISE_AND, BITS),
    BUILT_IN(BOR, RS_BITWISE_OR, BITS),
    BUILT_IN(BXOR, RS_BITWISE_XOR, BITS),
    BUILT_IN(MAXLOC, RS_MAX_LOCATION, RS_PAIR),
    BUILT_IN(MINLOC, RS_MIN_LOCATION, RS_PAIR),
    BUILT_IN(REPLACE, RS_OVERWRITE, 0),
    BUILT_IN(NO_OP, RS_KEEP, 0),
};

static rs_mpi_op *new_op(rs_operator how, bool commutative) {
    rs_mpi_op *op = rs_object_new(RS_KIND_OP, sizeof *op, NULL);
    op->how = how;
    op->commutative = commutative;
    return op;
}

void rs_predefine_ops(void) {
    for (int i = 0; i < RS_LENGTH(built_in); i++) {
        rs_mpi_op *op = new_op(built_in[i].how, built_in[i].how < RS_OVERWRITE);
        op->families = built_in[i].families;
        rs_predefine(op, (intptr_t)built_in[i].handle, built_in[i].name);
    }
}

rs_reduction rs_check_reduction(const rs_mpi_op *op, const rs_datatype *type, bool one_sided) {
    const rs_datatype *basic = type->basic;
    rs_reduction reduction = {op->how, basic ? basic->element : RS_OPAQUE};
    if (op->function && one_sided)
        rs_fail(MPI_ERR_OP, "op is one of the program's, but one-sided calls take only the predefined ones");
    else if (op->how >= RS_OVERWRITE && !one_sided)
        rs_fail(MPI_ERR_OP, "%s is only for one-sided calls", op->object.name);
    else if (op->families && type->size > 0 &&
             (!basic || !(op->families & basic->family) || basic->element == RS_OPAQUE))
        rs_fail(MPI_ERR_OP, "%s is not defined for %s", op->object.name,
                basic ? basic->object.name : "a mixture of types");
    return reduction;
}

/* A plain function may take only an int. */
static void call_function(const rs_mpi_op *op, rs_datatype *type, MPI_Aint operand, MPI_Aint result, MPI_Count count) {
    if (op->closure.is_used) {
        ((void (*)(void *, void *, MPI_Count, MPI_Datatype, void *))op->function)(
            (void *)operand, (void *)result, count, (MPI_Datatype)rs_handle(type), op->closure.state);
        return;
    }
    for (MPI_Count done = 0; done < count;) {
        MPI_Count piece = op->large ? count : rs_min(count - done, INT_MAX), large_count = piece;
        int small_count = (int)piece;
        MPI_Datatype handle = (MPI_Datatype)rs_handle(type);
        ((void (*)(void *, void *, void *, MPI_Datatype *, rs_callback *))op->function)(
            (void *)(operand + done * type->extent), (void *)(result + done * type->extent),
            op->large ? (void *)&large_count : (void *)&small_count, &handle, op->proxied);
        done += piece;
    }
}

void rs_apply_user_op(const rs_mpi_op *op, rs_datatype *type, const char *operand, char *result, MPI_Count bytes) {
    rs_buffer first = {(MPI_Aint)operand - type->true_lb, bytes / type->size, type}, second = first;
    if (type->dense && type->extent == type->size) {
        call_function(op, type, first.address, (MPI_Aint)result - type->true_lb, first.count);
        return;
    }
    /* The function may copy whole elements, padding and all. */
    MPI_Aint spread = (first.count - 1) * type->extent, low = rs_min(type->true_lb, type->lb) + rs_min(spread, 0);
    size_t span = (size_t)(rs_max(type->true_ub, type->lb + type->extent) + rs_max(spread, 0) - low);
    char *rooms[] = {rs_allocate(span, 1), rs_allocate(span, 1)};
    first.address = (MPI_Aint)rooms[0] - low;
    second.address = (MPI_Aint)rooms[1] - low;
    rs_unpack(operand, first, bytes);
    rs_unpack(result, second, bytes);
    call_function(op, type, first.address, second.address, first.count);
    rs_pack(second, result, bytes);
    free(rooms[0]);
    free(rooms[1]);
}

void rs_mpi_op_create(rs_callback *function, int commute, MPI_Op *op) {
    if (!rs_check_pointer("function", function ? "" : NULL)) return;
    rs_mpi_op *made = new_op(RS_USER_OPERATOR, commute);
    made->function = function;
    made->large = rs_call()->large;
    RS_GIVE(op, made);
}

void rs_mpi_op_free(MPI_Op *op) {
    RS_FREE(OP, op);
}

void rs_mpi_op_commutative(rs_mpi_op *op, int *commute) {
    *commute = op->commutative;
}

void rs_mpi_reduce_local(const void *inbuf, void *inoutbuf, MPI_Count count, rs_datatype *datatype, rs_mpi_op *op) {
    rs_buffer operand = rs_arg_buffer("inbuf", inbuf, count, datatype),
              result = rs_arg_buffer("inoutbuf", inoutbuf, count, datatype);
    rs_reduction reduction = rs_check_reduction(op, datatype, false);
    MPI_Count bytes = rs_bytes(result);
    if (!rs_check_not_aliased(operand, result) || bytes == 0) return;
    rs_charge_copy(result, bytes);
    if (op->function) {
        call_function(op, datatype, operand.address, result.address, count);
    } else if (rs_is_contiguous(result)) {
        rs_reduce(reduction, rs_start_of(result), rs_start_of(operand), (size_t)bytes);
    } else {
        char *packed = rs_scratch((size_t)bytes, 2);
        rs_pack(result, packed, bytes);
        rs_pack(operand, packed + bytes, bytes);
        rs_reduce(reduction, packed, packed + bytes, (size_t)bytes);
        rs_unpack(packed, result, bytes);
    }
}
