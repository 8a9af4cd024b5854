/* usage: unusual_calls MODE
 * Calls that no header of ours declares, the program's own operators, and output that is not text. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

typedef void operator_fn(void *operand, void *result, MPI_Count count, MPI_Datatype type, void *state);
typedef void handler_fn(MPI_Comm comm, int code, void *state);

int MPIX_Op_create_x(operator_fn *function, void (*destroy)(void *), int commute, void *state, MPI_Op *op);
int MPIX_Comm_create_errhandler_x(handler_fn *function, void (*destroy)(void *), void *state, MPI_Errhandler *handler);
int MPIX_Comm_revoke(MPI_Comm comm);

static int rank, size;

static void add_with_bonus(void *operand, void *result, MPI_Count count, MPI_Datatype type, void *bonus) {
    for (MPI_Count i = 0; i < count && type == MPI_INT; i++) ((int *)result)[i] += ((int *)operand)[i] + *(int *)bonus;
}

static void keep_code(MPI_Comm comm, int code, void *kept) {
    if (comm == MPI_COMM_WORLD) *(int *)kept = code;
}

static void negate(void *state) {
    *(int *)state *= -1;
}

static void closures(void) {
    int bonus = 10, sum = 0, code = 0;
    MPI_Op op;
    MPI_Errhandler handler;
    MPIX_Op_create_x(add_with_bonus, negate, 1, &bonus, &op);
    MPI_Allreduce(&(int){rank + 1}, &sum, 1, MPI_INT, op, MPI_COMM_WORLD);
    MPI_Op_free(&op);
    MPIX_Comm_create_errhandler_x(keep_code, NULL, &code, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_TAG);
    if (rank == 0) printf("%d %d %d\n", sum, bonus, code == MPI_ERR_TAG);
}

static void keep_second(void *operand, void *result, int *count,
                        MPI_Datatype *type) { /* NOLINT(readability-non-const-parameter) */
    (void)operand, (void)result, (void)count, (void)type;
}

static void reduce_with_own_operator(int commutes) {
    static int vector[1 << 16];
    MPI_Op op;
    MPI_Op_create(keep_second, commutes, &op);
    MPI_Allreduce(MPI_IN_PLACE, vector, sizeof vector / sizeof *vector, MPI_INT, op, MPI_COMM_WORLD);
}

static void ignore_an_error(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int i = 0; i < 3; i++) MPIX_Comm_revoke(MPI_COMM_WORLD);
}

/* The ranks take turns, from the last to the first, to write every value of a byte. */
static void write_bytes(void) {
    for (int turn = size - 1; turn >= 0; turn--) {
        for (int i = 0; i < 256 && rank == turn; i++) putchar((i + rank) % 256);
        fflush(stdout);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (strcmp(argv[1], "closures") == 0) closures();
    if (strstr(argv[1], "commutative")) reduce_with_own_operator(strcmp(argv[1], "commutative") == 0);
    if (strcmp(argv[1], "ignore") == 0) ignore_an_error();
    if (strcmp(argv[1], "bytes") == 0) write_bytes();
    return MPI_Finalize();
}
