/* Host lists, as people give them to mpirun: --host, and the host files of Open MPI, MPICH and Slurm. */
#pragma once

#include <glib.h>

typedef struct rs_host_entry {
    char *name;
    int slots; /* 1 unless the list says otherwise */
} rs_host_entry;

/** An empty array of rs_host_entry, which owns the names. */
GArray *rs_hosts_new(void);

/** Append hosts such as "a,b:4" or "node[01-16]". */
gboolean rs_hosts_parse(GArray *hosts, const char *list, GError **error);

/** Append the hosts of a file with such a list on each line, optionally followed by slots=N. */
gboolean rs_hosts_read(GArray *hosts, const char *path, GError **error);
