/* Writing a long file so that it appears whole or not at all. A path of "-" is stdout. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct rs_whole_file {
    FILE *stream;
    char *path;
    gboolean is_draft; /* a pipe or a device is written directly */
    char *draft_name;  /* NULL while it has none */
} rs_whole_file;

/** It refuses while any declared output is also an input; see file_guard.h. */
rs_whole_file *rs_whole_file_open(const char *path, GError **error);

/** Put it in its place, unless any write has failed. */
gboolean rs_whole_file_commit(rs_whole_file *file, GError **error);

/** Without a commit, this leaves what was there before. */
void rs_whole_file_free(rs_whole_file *file);

/** @p path may be NULL. */
gboolean rs_is_stdout(const char *path);
gboolean rs_is_stderr(const char *path);

/** Whether @p path is something other than a plain file, which renaming cannot replace. */
gboolean rs_is_special_file(const char *path);

/** Where the symbolic links at the end of @p path lead, whether or not there is a file. */
char *rs_follow_links(const char *path);

/** A descriptor of an empty file with no name: on the disk of @p beside, if that is a plain file's path; else -1. */
int rs_scratch_file(const char *beside, GError **error);

/** Remove a folder of our own making, and all that is in it. */
void rs_remove_folder(const char *path);

/** The removal itself, of @p name in the open folder @p parent. It is safe in a signal handler. */
void rs_remove_tree(int parent, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rs_whole_file, rs_whole_file_free)
