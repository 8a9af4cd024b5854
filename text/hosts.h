/* Host lists, as people give them to mpirun: --host, and the host files of launchers and batch systems. */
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

/** The same, where a host without a count of its own has @p slots, and the list may be empty. */
gboolean rs_hosts_add_list(GArray *hosts, const char *list, int slots, GError **error);

/** Whether @p word is nothing but digits. */
gboolean rs_is_count(const char *word);

gboolean rs_parse_slots(const char *text, int least, int *slots, GError **error);

/* host_file.c */

/** Append the hosts of a file, in any of the forms that docs/run.md lists. An error names the line. */
gboolean rs_hosts_read(GArray *hosts, const char *path, GError **error);
