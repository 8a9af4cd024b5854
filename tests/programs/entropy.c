/* Takes from the system whatever could differ between two runs, and uses its process ids. Each line is "RANK NAME
 * VALUE". */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif
#include "modes.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 3 };

static volatile sig_atomic_t signals;

static void show(const char *name, long value) {
    printf("%d %s %ld\n", rank, name, value);
}

static long draw(void) {
    long word = 0;
    return getrandom(&word, sizeof word, 0) == sizeof word ? word : 0;
}

static void read_devices(void) {
    long word = 0;
    int device = open("/dev/urandom", O_RDONLY), copy = dup(device);
    if (read(copy, &word, sizeof word) > 0) show("read", word);
    if (readv(device, (struct iovec[]){{&word, 3}, {(char *)&word + 3, 5}}, 2) > 0) show("readv", word);
    FILE *stream = fopen("/dev/random", "r");
    if (fread(&word, sizeof word, 1, stream) > 0) show("fread", word);
    fclose(stream);
}

static void *draw_in_thread(void *result) {
    *(long *)result = draw();
    ((long *)result)[1] = gettid();
    return NULL;
}

static void draw_in_threads_and_children(void) {
    pthread_t threads[THREADS];
    long results[THREADS][2];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, draw_in_thread, results[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        show("thread", results[i][0]);
        show("tid", results[i][1]);
    }
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            show("child", draw());
            _exit(0);
        }
        show("child_pid", wait(NULL));
    }
}

static void randomness(void) {
    long word = 0;
    show("getrandom", draw());
    if (getentropy(&word, sizeof word) == 0) show("getentropy", word);
    if (syscall(SYS_getrandom, &word, sizeof word, 0) > 0) show("syscall", word);
    show("arc4random", arc4random());
    memcpy(&word, (const void *)getauxval(AT_RANDOM), sizeof word);
    show("auxv", word);
    read_devices();
    char name[] = "XXXXXX";
    if (mkstemp(name) >= 0 && unlink(name) == 0) show("mkstemp", strtol(name, NULL, 36));
    show("pid", getpid());
    draw_in_threads_and_children();
}

static void addresses(void) {
    void *small = malloc(8), *large = malloc(1 << 24);
    show("stack", (long)__builtin_frame_address(0));
    show("heap", (long)small);
    show("mapping", (long)large);
    show("data", (long)&rank);
    show("library", (long)stdout);
    show("parent", getppid());
    free(small);
    free(large);
}

static void cores(void) {
    cpu_set_t set;
    sched_getaffinity(getpid(), sizeof set, &set);
    show("cores", CPU_COUNT(&set));
    show("core", sched_getcpu());
    CPU_ZERO(&set);
    CPU_SET(2, &set);
    if (sched_setaffinity(0, sizeof set, &set) == 0) show("bound", sched_getcpu());
}

static void cycles(void) {
#ifdef __x86_64__
    unsigned low = 0, high = 0;
    long before = (long)__builtin_ia32_rdtsc();
    usleep(3000000);
    __asm__ volatile("lfence; rdtscp" : "=a"(low), "=d"(high) : : "rcx");
    show("cycles", ((long)high << 32 | low) - before);
#endif
}

static void count_signal(int number) {
    (void)number;
    signals++;
}

static void check(const char *name, int holds) {
    printf("%d %s %s\n", rank, name, holds ? "works" : "fails");
}

static int is_own_folder(const char *format) {
    char path[64], own[16] = "", found[16] = "";
    snprintf(path, sizeof path, format, getpid(), gettid());
    FILE *status = fopen(path, "r");
    if (!status) return 0;
    int has_both = fscanf(status, "%15s", found) == 1 && readlink("/proc/self", own, sizeof own - 1) > 0;
    fclose(status);
    return has_both && strcmp(own, found) == 0;
}

static int run_command(const char *format) {
    char command[128];
    snprintf(command, sizeof command, format, getpid());
    return system(command) == 0;
}

static void use_child(void) {
    int ends[2], status = 0;
    pid_t told[2] = {0}, child = pipe(ends) == 0 ? fork() : -1;
    if (child == 0 && write(ends[1], (pid_t[]){getpid(), getppid()}, sizeof told) > 0) pause();
    if (child <= 0) _exit(1);
    check("fork", read(ends[0], told, sizeof told) > 0 && told[0] == child && told[1] == getpid());
    check("group", setpgid(child, child) == 0 && getpgid(child) == child && kill(-child, SIGTERM) == 0);
    check("wait", waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGTERM);
    check("ended", kill(child, 0) == -1 && errno == ESRCH);
}

static void use_neighbour(void) {
    int own = getpid(), next = 0, before = signals;
    MPI_Sendrecv(&own, 1, MPI_INT, (rank + size - 1) % size, 0, &next, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    int result = kill(next, SIGUSR1);
    MPI_Barrier(MPI_COMM_WORLD);
    check("neighbour", result == 0 && signals == before + 1);
}

static void use_ids(void) {
    signal(SIGUSR1, count_signal);
    check("tid", gettid() == getpid() && syscall(SYS_gettid) == getpid());
    check("kill", kill(getpid(), SIGUSR1) == 0 && raise(SIGUSR1) == 0 && signals == 2);
    check("tgkill", syscall(SYS_tgkill, getpid(), gettid(), SIGUSR1) == 0 && signals == 3);
    check("unused", kill(getpid() + size, 0) == -1 && errno == ESRCH);
    check("parent", kill(getppid(), 0) == 0);
    check("proc", is_own_folder("/proc/%d/stat") && is_own_folder("/proc/%d/task/%d/stat"));
    check("clock", clock_getcpuclockid(getpid(), &(clockid_t){0}) == 0);
    check("limit", prlimit(getpid(), RLIMIT_NOFILE, NULL, &(struct rlimit){0}) == 0);
    check("command", run_command("grep -q entropy /proc/%d/status"));
    check("shell", run_command("kill -USR1 %d") && signals == 4);
    use_child();
    MPI_Barrier(MPI_COMM_WORLD);
    use_neighbour();
}

/* Both names are meant to be this process's alone. Rank 0 keeps them until its stdin ends. */
static void use_private_names(void) {
    char file[64], memory[64];
    snprintf(file, sizeof file, "scratch.%d", getpid());
    snprintf(memory, sizeof memory, "/ranksim-test.%d", getpid());
    check("memory", shm_open(memory, O_RDWR | O_CREAT | O_EXCL, 0600) >= 0);
    int descriptor = open(file, O_RDWR | O_CREAT | O_EXCL, 0600);
    while (getchar() != EOF) continue;
    check("file", descriptor >= 0 && unlink(file) == 0 && shm_unlink(memory) == 0);
}

int main(int argc, char **argv) {
    static const mode modes[] = {MODE(randomness), MODE(addresses), MODE(cores),
                                 MODE(cycles),     MODE(use_ids),   MODE(use_private_names)};
    MPI_Init(&argc, &argv);
    return run_mode(modes, sizeof modes / sizeof *modes, argv[1]);
}
