/* Declares as many microseconds of work as it is told to, by the means that its first argument names. */
#include <dirent.h>
#include <dlfcn.h>
#include <mpi.h>
#include <ranksim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long first_number(FILE *file) {
    char line[32] = "";
    return file && fgets(line, sizeof line, file) ? strtol(line, NULL, 10) : 0;
}

static long number_in_file(const char *path) {
    FILE *file = fopen(path, "r");
    long number = first_number(file);
    if (file) fclose(file);
    return number;
}

static long count_entries(const char *path) {
    DIR *folder = opendir(path);
    long count = 0;
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count;
}

static long number_in_library(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    const long *number = library ? dlsym(library, "microseconds") : NULL;
    long value = number ? *number : 0;
    if (library) dlclose(library);
    return value;
}

static long microseconds(const char *means) {
    const char *variable = getenv("MICROSECONDS");
    if (strcmp(means, "file") == 0) return number_in_file("work.txt");
    if (strcmp(means, "stdin") == 0) return first_number(stdin);
    if (strcmp(means, "folder") == 0) return count_entries("parts") - 2;
    if (strcmp(means, "library") == 0) return number_in_library("./libwork.so");
    return variable ? strtol(variable, NULL, 10) : 0;
}

int main(int argc, char **argv) {
    const char *means = argc > 1 ? argv[1] : "variable";
    if (strcmp(means, "setenv") == 0) setenv("MPIR_CVAR_NOLOCAL", "1", 1);
    MPI_Init(&argc, &argv);
    ranksim_work(1e-6 * (double)microseconds(means));
    /* A program's own output must not make its result look out of date. */
    FILE *log = fopen("log.txt", "a");
    if (log) fputs("ran\n", log);
    if (log) fclose(log);
    MPI_Finalize();
    return 0;
}
