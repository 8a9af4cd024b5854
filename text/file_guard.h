/* Keeps a command's outputs from replacing its inputs or each other, under any name or link. The readers in this
 * folder note each file that they read, a command declares its outputs before it starts work, and rs_whole_file_open()
 * writes nothing while the two conflict. The files that stdin, stdout and stderr are redirected to count too. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/** Note that the command reads @p path, here and in the log of file_log.h. Any thread may call this. */
void rs_note_input(const char *path);

/** Note the files that a program's @p arguments may name, as FILE or as NAME=FILE. The list ends with NULL. */
void rs_note_arguments(char *const *arguments);

/** The same for a command @p line as the shell would split it. NULL passes. */
void rs_note_command(const char *line);

/** Declare, once, that the command will write @p path, which is "-" for stdout. It is refused if it conflicts with what
 *  has been noted or declared so far. */
gboolean rs_declare_output(const char *path, GError **error);

/** Let a declared output replace an input, if the two are one file. Call it before that file is read. */
void rs_allow_update(const char *output_path, const char *input_path);

/** Refuse any declared output that is also an input. A command calls this before long work, to fail early. */
gboolean rs_check_outputs(GError **error);

/** Whether @p path is a declared output, or the file that stdout or stderr goes to. */
bool rs_is_output(const char *path);
