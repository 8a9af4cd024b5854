/* usage: run_ahead script SEED [ENDING]   or   run_ahead held|busy FIFO FIFO
 *
 * With `script`, every rank follows the same random script of scenes. In each, two ranks first bounce short messages,
 * which lets them run ahead of time, and then do something that depends on the time or on the order of messages. All
 * that they see is printed. ENDING is deadlock, abort, crash, exit or truncate.
 *
 * With `held`, rank 0 makes no call until rank 1 has received its message, so the engine cannot deliver that. With
 * `busy`, rank 1 then computes until rank 0 has had an answer, so the engine must not wait for its next call. */
#include <mpi.h>

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SCENES = 60, LONGEST = 40000, BURST = 700 };

static int rank, size, peer;
static int leads; /* whether this rank is the first of the scene's two */
static unsigned script, digest;
static unsigned char buffer[LONGEST];
static MPI_Comm other_comm;

static int draw(int limit) {
    return rand_r(&script) % limit;
}

static void put(int bytes, int tag, MPI_Comm comm) {
    for (int i = 0; i < bytes; i++) buffer[i] = (unsigned char)(digest + (unsigned)(i * 7 + tag));
    digest++;
    MPI_Send(buffer, bytes, MPI_BYTE, peer, tag, comm);
}

static void take_in(const MPI_Status *status) {
    int bytes = 0;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    digest = 31 * digest + (unsigned)(bytes + 1000 * status->MPI_TAG + status->MPI_SOURCE);
    for (int i = 0; i < bytes; i++) digest = 31 * digest + buffer[i];
}

static void get(int source, int tag, MPI_Comm comm) {
    MPI_Status status;
    MPI_Recv(buffer, LONGEST, MPI_BYTE, source, tag, comm, &status);
    take_in(&status);
}

static void work(int steps) {
    for (volatile int i = 0; i < steps; i++) continue;
}

static void bounce(int times, int bytes) {
    for (int i = 0; i < times; i++) {
        if (leads) put(bytes, i, MPI_COMM_WORLD);
        get(peer, i % 2 ? i : MPI_ANY_TAG, MPI_COMM_WORLD);
        work(i % 5 * 40);
        if (!leads) put(bytes, i, MPI_COMM_WORLD);
    }
}

static void print_time(int amount) {
    printf("rank %d has %u at %.12f, after %d\n", rank, digest, MPI_Wtime(), amount);
}

static void print_line(int amount) {
    printf("rank %d has %u, after %d\n", rank, digest, amount);
}

/* The sender runs out of room, since the receiver is late. It receives in between, which would renew its room. */
static void flood(int amount) {
    int bytes = amount % 2 ? 8 : 8000;
    for (int i = 0; i < BURST / 100 && !leads; i++) put(8, 1, MPI_COMM_WORLD);
    if (!leads) work(1000 * amount);
    for (int i = 0; i < BURST; i++) {
        if (leads) put(bytes, 0, MPI_COMM_WORLD);
        if (!leads || i % 100 == 99) get(peer, MPI_ANY_TAG, MPI_COMM_WORLD);
    }
}

static void receive_out_of_order(int amount) {
    for (int tag = 0; tag < 3; tag++) put(amount, tag, tag == 1 ? other_comm : MPI_COMM_WORLD);
    get(peer, 1, other_comm);
    get(peer, 2, MPI_COMM_WORLD);
    get(peer, MPI_ANY_TAG, MPI_COMM_WORLD);
}

static void mix_lengths(int amount) {
    const int lengths[] = {amount, 1024, 1025, 0, LONGEST, amount};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        if (leads) put(lengths[i], 0, MPI_COMM_WORLD);
        if (!leads) get(peer, 0, MPI_COMM_WORLD);
    }
}

static void use_wildcard(int amount) {
    put(amount, 9999, MPI_COMM_WORLD);
    get(MPI_ANY_SOURCE, 9999, MPI_COMM_WORLD);
}

static void count_polls(int amount) {
    if (leads) work(100 * amount);
    if (leads) put(8, 0, MPI_COMM_WORLD);
    for (int found = leads; !found; digest += amount % 2)
        MPI_Iprobe(peer, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    if (!leads) get(peer, 0, MPI_COMM_WORLD);
}

/* The first message belongs to the receive that was posted first. */
static void receive_behind_another(int amount) {
    unsigned char first[4] = {0};
    MPI_Request request;
    int has_ended = 0;
    MPI_Irecv(first, sizeof first, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    put(sizeof first, 0, MPI_COMM_WORLD);
    put(amount, 0, MPI_COMM_WORLD);
    get(peer, 0, MPI_COMM_WORLD);
    MPI_Test(&request, &has_ended, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    digest += first[0] + (unsigned)has_ended;
}

/* This ends a rank's running ahead for good, so it is seldom done. */
static void claim_first(int amount) {
    if (amount % 8 != 0) return;
    MPI_Message message;
    MPI_Status status;
    put(1, 0, MPI_COMM_WORLD);
    put(2, 0, MPI_COMM_WORLD);
    MPI_Mprobe(peer, 0, MPI_COMM_WORLD, &message, &status);
    get(peer, 0, MPI_COMM_WORLD);
    MPI_Mrecv(buffer, LONGEST, MPI_BYTE, &message, &status);
    take_in(&status);
}

static void sleep_a_while(int amount) {
    usleep((unsigned)amount);
}

static void compute_for_long(int amount) {
    work(10000 * amount);
    print_line(amount);
}

static void append_to_file(int amount) {
    FILE *file = fopen("shared.txt", "a");
    if (!file) exit(2);
    fprintf(file, "rank %d, %d\n", rank, amount);
    printf("rank %d wrote up to %ld\n", rank, ftell(file));
    fclose(file);
}

static void *read_clock(void *time) {
    clock_gettime(CLOCK_MONOTONIC, time);
    return NULL;
}

static void ask_child_for_time(int amount) {
    struct timespec time = {0};
    pthread_t thread;
    int status = 0;
    if (amount % 8 == 0 && pthread_create(&thread, NULL, read_clock, &time) == 0) pthread_join(thread, NULL);
    if (fork() == 0) {
        read_clock(&time);
        _exit((int)(time.tv_nsec / 1000 % 251));
    }
    wait(&status);
    printf("rank %d hears of %ld and %d\n", rank, time.tv_nsec, WEXITSTATUS(status));
}

static void (*const scenes[])(int amount) = {print_time,
                                             print_line,
                                             flood,
                                             receive_out_of_order,
                                             mix_lengths,
                                             use_wildcard,
                                             count_polls,
                                             claim_first,
                                             sleep_a_while,
                                             append_to_file,
                                             receive_behind_another,
                                             compute_for_long,
                                             ask_child_for_time};

/* @return whether this rank is one of the two. */
static int choose_pair(void) {
    int first = draw(size), second = (first + 1 + draw(size - 1)) % size;
    leads = rank == first;
    peer = leads ? second : first;
    return rank == first || rank == second;
}

static void end_badly(const char *ending) {
    if (!choose_pair()) return;
    bounce(200, 8);
    if (!leads && strcmp(ending, "truncate") == 0) put(8, 0, MPI_COMM_WORLD);
    print_line(0);
    if (!leads) return;
    if (strcmp(ending, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 5);
    if (strcmp(ending, "crash") == 0) raise(SIGKILL);
    if (strcmp(ending, "exit") == 0) _exit(7);
    if (strcmp(ending, "truncate") == 0) MPI_Recv(buffer, 4, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    get(peer, 0, MPI_COMM_WORLD);
}

static void follow_script(const char *ending) {
    MPI_Comm_dup(MPI_COMM_WORLD, &other_comm);
    for (int scene = 0; scene < SCENES; scene++) {
        int takes_part = choose_pair(), times = 1 + draw(150), bytes = draw(3) ? draw(64) : draw(1100);
        int kind = draw(sizeof scenes / sizeof *scenes), amount = draw(200);
        if (takes_part) bounce(times, bytes);
        if (takes_part) scenes[kind](amount);
        if (scenes[kind] == use_wildcard || draw(10) == 0) MPI_Barrier(MPI_COMM_WORLD);
    }
    if (ending) end_badly(ending);
    MPI_Barrier(MPI_COMM_WORLD);
    print_time(SCENES);
}

static void meet(const char *fifo) {
    close(open(fifo, rank == 0 ? O_RDONLY : O_WRONLY));
}

static void compute_until_answered(const char *fifo) {
    if (rank == 0) {
        usleep(1000);
        MPI_Iprobe(peer, 0, MPI_COMM_WORLD, &(int){0}, MPI_STATUS_IGNORE);
        meet(fifo);
    }
    while (rank == 1 && open(fifo, O_WRONLY | O_NONBLOCK) < 0) work(10000);
}

static void receive_while_held(const char *sent, const char *received, int is_busy) {
    peer = 1 - rank;
    if (rank == 0) put(8, 0, MPI_COMM_WORLD);
    meet(sent);
    if (rank == 1) get(peer, 0, MPI_COMM_WORLD);
    meet(received);
    double time = MPI_Wtime();
    if (is_busy) compute_until_answered(sent);
    if (rank == 1) printf("received %u at %.12f\n", digest, time);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    script = (unsigned)atoi(argv[2]);
    if (strcmp(argv[1], "script") != 0)
        receive_while_held(argv[2], argv[3], strcmp(argv[1], "busy") == 0);
    else
        follow_script(argv[3]);
    return MPI_Finalize();
}
