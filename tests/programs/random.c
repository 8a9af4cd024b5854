/* usage: random FIRST_SEED SEEDS STEPS
 * A random MPI program for each seed. All ranks draw the same choices, and each its own data. After every step, rank 0
 * prints a hash of what each rank then holds, gaps included; the standard leaves none of that open. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_RANKS = 16, BLOCK = 40000, MESSAGES = 12, SLOTS = 16, COMMS = 4 };

static unsigned out[SLOTS * BLOCK], in[SLOTS * BLOCK];
static uint64_t choices, seen;
static MPI_Comm comms[COMMS], comm;
static MPI_Op composition;
static int rank, size; /* in the step's communicator */

/* Some items of a type, and the ints that one holds and spans. */
static struct {
    MPI_Datatype type;
    int count, holds, spans;
} shape;

static uint64_t mix(uint64_t value) {
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15U;
    return value ^ value >> 29;
}

static int draw(int below) {
    return (int)(mix(mix(choices += 0x632be59bd9b4e019U)) % (uint64_t)below);
}

static MPI_Datatype draw_type(int depth) {
    if (depth == 0) return MPI_UNSIGNED;
    MPI_Datatype inner = draw_type(depth - 1), made = MPI_DATATYPE_NULL;
    int length = 1 + draw(3), gap = draw(3), kind = draw(5);
    MPI_Aint extent = 0;
    MPI_Type_get_extent(inner, &(MPI_Aint){0}, &extent);
    if (kind == 0) MPI_Type_contiguous(length, inner, &made);
    if (kind == 1) MPI_Type_vector(2, length, length + gap, inner, &made);
    if (kind == 2) MPI_Type_indexed(2, (int[]){1, length}, (int[]){length + gap, 0}, inner, &made);
    if (kind == 3) MPI_Type_create_resized(inner, 0, extent + gap * (MPI_Aint)sizeof *in, &made);
    if (kind == 4)
        MPI_Type_create_subarray(2, (int[]){2, length + gap}, (int[]){2, length}, (int[]){0, gap}, MPI_ORDER_C, inner,
                                 &made);
    if (inner != MPI_UNSIGNED) MPI_Type_free(&inner);
    return made;
}

/* The lengths are spread evenly over their magnitudes, so that every protocol gets its turn. */
static void draw_shape(void) {
    MPI_Aint extent = 0;
    shape.type = draw_type(draw(3));
    if (shape.type != MPI_UNSIGNED) MPI_Type_commit(&shape.type);
    MPI_Type_size(shape.type, &shape.holds);
    MPI_Type_get_extent(shape.type, &(MPI_Aint){0}, &extent);
    shape.holds /= (int)sizeof *in;
    shape.spans = (int)(extent / (MPI_Aint)sizeof *in);
    shape.count = draw(1 + (BLOCK >> draw(14)) / shape.spans);
}

static int block(void) {
    return shape.count * shape.spans;
}

static unsigned *slot(unsigned *buffer, int number) {
    return buffer + (size_t)number * (size_t)block();
}

static void note(const MPI_Status *status) {
    int count = 0;
    MPI_Get_elements(status, MPI_UNSIGNED, &count);
    seen += mix((uint64_t)status->MPI_SOURCE << 48 | (uint64_t)status->MPI_TAG << 32 | (uint64_t)count);
}

static void messages(void) {
    MPI_Request requests[2 * MESSAGES];
    MPI_Status statuses[2 * MESSAGES];
    int started = 0, how = draw(3), by_tag = draw(2);
    for (int i = 0; i < MESSAGES; i++) {
        int from = draw(size), to = draw(size), tag = by_tag ? i : draw(2), count = draw(shape.count + 1),
            way = draw(2);
        if (rank == to)
            MPI_Irecv(slot(in, i), shape.count * shape.holds, MPI_UNSIGNED, by_tag && way ? MPI_ANY_SOURCE : from,
                      by_tag ? tag : MPI_ANY_TAG, comm, &requests[started++]);
        if (rank == from)
            (way ? MPI_Isend : MPI_Issend)(slot(out, i), count, shape.type, to, tag, comm, &requests[started++]);
    }
    if (how == 0) MPI_Waitall(started, requests, statuses);
    for (int done = how != 1; !done;) MPI_Testall(started, requests, &done, statuses);
    for (int i = 0; how == 2 && i < started; i++) MPI_Waitany(started, requests, &(int){0}, statuses);
}

static void shift(void) {
    int by = draw(size), to = (rank + by) % size, from = (rank + size - by) % size;
    MPI_Status status;
    MPI_Request request;
    MPI_Message message;
    MPI_Sendrecv_replace(in, shape.count, shape.type, to, rank, from, MPI_ANY_TAG, comm, &status);
    MPI_Send_init(out, shape.count * shape.holds, MPI_UNSIGNED, to, rank, comm, &request);
    for (int turn = 1; turn <= 2; turn++) {
        MPI_Start(&request);
        MPI_Mprobe(from, MPI_ANY_TAG, comm, &message, &status);
        note(&status);
        MPI_Mrecv(slot(in, turn), shape.count, shape.type, &message, &status);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

static void even_movement(void) {
    int root = draw(size), count = shape.count, flat = count * shape.holds;
    MPI_Datatype type = shape.type;
    MPI_Request request = MPI_REQUEST_NULL;
    switch (draw(9)) {
    case 0: MPI_Bcast(in, count, type, root, comm); break;
    case 1: MPI_Ibcast(in, count, type, root, comm, &request); break;
    case 2: MPI_Gather(out, flat, MPI_UNSIGNED, in, count, type, root, comm); break;
    case 3: MPI_Scatter(out, count, type, in, flat, MPI_UNSIGNED, root, comm); break;
    case 4: MPI_Allgather(out, count, type, in, flat, MPI_UNSIGNED, comm); break;
    case 5: MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, count, type, comm, &request); break;
    case 6: MPI_Alltoall(out, flat, MPI_UNSIGNED, in, count, type, comm); break;
    case 7: MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, count, type, comm); break;
    default: MPI_Ialltoall(out, count, type, in, count, type, comm, &request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void uneven_movement(void) {
    int root = draw(size), counts[MOST_RANKS][MOST_RANKS] = {{0}}, column[MOST_RANKS], places[MOST_RANKS];
    MPI_Datatype type = shape.type;
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++) counts[i][j] = draw(shape.count + 1);
        column[i] = counts[i][rank];
        places[i] = (size - 1 - i) * shape.count;
    }
    switch (draw(4)) {
    case 0: MPI_Gatherv(out, counts[0][rank], type, in, counts[0], places, type, root, comm); break;
    case 1: MPI_Scatterv(out, counts[0], places, type, in, counts[0][rank], type, root, comm); break;
    case 2: MPI_Allgatherv(out, counts[0][rank], type, in, counts[0], places, type, comm); break;
    default: MPI_Alltoallv(out, counts[rank], places, type, in, column, places, type, comm);
    }
}

/* Of the functions ax + b, with a and b in the two halves. It is associative, but does not commute. */
static void compose(void *first, void *second, int *count, MPI_Datatype *type) {
    (void)type;
    for (unsigned *f = first, *g = second; g < (unsigned *)second + *count; f++, g++)
        *g = (*f >> 16) * (*g >> 16) << 16 | (((*g >> 16) * *f + *g) & 0xffff);
}

static void reduction(void) {
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_BXOR, MPI_BAND, MPI_BOR, composition, composition};
    MPI_Op op = ops[draw(sizeof ops / sizeof *ops)];
    int root = draw(size), counts[MOST_RANKS];
    MPI_Request request = MPI_REQUEST_NULL;
    for (int i = 0; i < size; i++) counts[i] = draw(block() + 1);
    switch (draw(8)) {
    case 0: MPI_Reduce(out, in, block(), MPI_UNSIGNED, op, root, comm); break;
    case 1: MPI_Allreduce(out, in, block(), MPI_UNSIGNED, op, comm); break;
    case 2: MPI_Iallreduce(MPI_IN_PLACE, in, block(), MPI_UNSIGNED, op, comm, &request); break;
    case 3: MPI_Reduce_scatter(out, in, counts, MPI_UNSIGNED, op, comm); break;
    case 4: MPI_Reduce_scatter_block(out, in, block(), MPI_UNSIGNED, op, comm); break;
    case 5: MPI_Scan(out, in, block(), MPI_UNSIGNED, op, comm); break;
    case 6: MPI_Exscan(out, rank > 0 ? in : slot(out, 1), block(), MPI_UNSIGNED, op, comm); break;
    default: MPI_Allreduce(out, in, block() / 2, MPI_2INT, root % 2 ? MPI_MAXLOC : MPI_MINLOC, comm);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void remote_access(void) {
    int target = (rank + draw(size)) % size, root = draw(size), flat = shape.count * shape.holds;
    MPI_Win window;
    MPI_Win_create(in, sizeof in, sizeof *in, MPI_INFO_NULL, comm, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, flat, MPI_UNSIGNED, target, 0, shape.count, shape.type, window);
    MPI_Accumulate(out, flat, MPI_UNSIGNED, root, block(), shape.count, shape.type, MPI_SUM, window);
    MPI_Win_fence(0, window);
    MPI_Get(slot(in, 2), shape.count, shape.type, target, block(), flat, MPI_UNSIGNED, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void split(void) {
    uint64_t own = mix((uint64_t)draw(1000) << 8 | (uint64_t)rank);
    MPI_Comm made, *replaced = &comms[1 + draw(COMMS - 1)];
    MPI_Comm_split(comm, (int)(own % (uint64_t)(1 + draw(3))), (int)(own >> 60), &made);
    MPI_Comm_free(replaced);
    *replaced = made;
    MPI_Comm_rank(made, (int *)in);
}

static uint64_t take_step(const char **name) {
    static const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {{"split", split},         {"messages", messages},      {"shift", shift},
                 {"even", even_movement},  {"uneven", uneven_movement}, {"reduction", reduction},
                 {"remote", remote_access}};
    int kind = draw(sizeof steps / sizeof *steps), chosen = draw(COMMS);
    comm = comms[kind == 0 ? 0 : chosen];
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    draw_shape();
    int used = SLOTS * block() + (block() == 0);
    for (int i = 0; i < used; i++)
        in[i] = ~(out[i] = (unsigned)mix(choices + (uint64_t)rank * SLOTS * BLOCK + (uint64_t)i));
    seen = 0;
    steps[kind].take();
    for (int i = 0; i < used; i++) seen = mix(seen + in[i]);
    if (shape.type != MPI_UNSIGNED) MPI_Type_free(&shape.type);
    *name = steps[kind].name;
    return seen;
}

int main(int argc, char **argv) {
    int world_rank = 0, world_size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (argc != 4 || world_size > MOST_RANKS) return MPI_Abort(MPI_COMM_WORLD, 99);
    MPI_Op_create(compose, 0, &composition);
    for (long first = atol(argv[1]), seed = first; seed < first + atol(argv[2]); seed++) {
        for (int i = 0; i < COMMS; i++) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        for (long step = 0; step < atol(argv[3]); step++) {
            const char *name = NULL;
            /* Afresh, since communicators of different sizes have drawn different numbers of choices. */
            choices = mix((uint64_t)seed << 32 | (uint64_t)step);
            uint64_t own = take_step(&name), all[MOST_RANKS];
            MPI_Allgather(&own, 1, MPI_UINT64_T, all, 1, MPI_UINT64_T, MPI_COMM_WORLD);
            if (world_rank != 0) continue;
            printf("seed %ld step %ld %s", seed, step, name);
            for (int i = 0; i < world_size; i++) printf(" %08x%s", (unsigned)all[i], i + 1 < world_size ? "" : "\n");
        }
        for (int i = 0; i < COMMS; i++) MPI_Comm_free(&comms[i]);
    }
    return MPI_Finalize();
}
