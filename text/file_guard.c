#include "text/file_guard.h"

#include "text/file_log.h"
#include "text/input.h"
#include "text/whole_file.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct output {
    char *path;
    char *identity;
    bool may_update;
} output;

/* The tables are keyed by the identities of files. All but that of the outputs hold the names that messages give. */
static struct {
    GHashTable *inputs, *arguments, *streams;
    GHashTable *outputs;
    char *stdout_identity;
} guard;

static GMutex lock;

/* Pipes and devices have no identity, since nothing in them can be replaced. */
static char *identity_of_status(const struct stat *status) {
    if (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode)) return NULL;
    return g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

static char *identity_of_stream(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? identity_of_status(&status) : NULL;
}

/* A file that does not exist yet is known by its folder and its name there. */
static char *identity_of(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0) return identity_of_status(&status);
    g_autofree char *target = rs_follow_links(path), *folder = g_path_get_dirname(target),
                    *name = g_path_get_basename(target);
    g_autofree char *of_folder = stat(folder, &status) == 0 ? identity_of_status(&status) : NULL;
    return of_folder ? g_strconcat(of_folder, "/", name, NULL) : NULL;
}

/* The table takes over @p identity, which may be NULL. */
static void remember(GHashTable *table, char *identity, const char *name) {
    if (identity && !g_hash_table_contains(table, identity))
        g_hash_table_insert(table, identity, g_strdup(name));
    else
        g_free(identity);
}

static GMutexLocker *enter(void) {
    GMutexLocker *locker = g_mutex_locker_new(&lock);
    if (guard.inputs) return locker;
    guard.inputs = g_hash_table_new(g_str_hash, g_str_equal);
    guard.arguments = g_hash_table_new(g_str_hash, g_str_equal);
    guard.streams = g_hash_table_new(g_str_hash, g_str_equal);
    guard.outputs = g_hash_table_new(g_str_hash, g_str_equal);
    guard.stdout_identity = identity_of_stream(STDOUT_FILENO);
    remember(guard.arguments, identity_of_stream(STDIN_FILENO), "the file on stdin");
    remember(guard.arguments, identity_of("/proc/self/exe"), "ranksim itself");
    remember(guard.streams, identity_of_stream(STDOUT_FILENO), "stdout");
    remember(guard.streams, identity_of_stream(STDERR_FILENO), "stderr");
    return locker;
}

void rs_note_input(const char *path) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter();
    remember(guard.inputs, identity_of(path), path);
    rs_log_file(RS_FILE_READ, AT_FDCWD, path);
}

/* A word that looks like a file's name counts even if there is no such file, since the program may write it. */
static void note_argument(const char *word) {
    if (g_file_test(word, G_FILE_TEST_EXISTS) || strpbrk(word, "./"))
        remember(guard.arguments, identity_of(word), word);
    if (g_file_test(word, G_FILE_TEST_IS_REGULAR)) rs_log_file(RS_FILE_EXAMINED, AT_FDCWD, word);
}

void rs_note_arguments(char *const *arguments) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter();
    for (; *arguments; arguments++) {
        note_argument(*arguments);
        if (strchr(*arguments, '=')) note_argument(strchr(*arguments, '=') + 1);
    }
}

void rs_note_command(const char *line) {
    g_auto(GStrv) words = NULL;
    if (line && g_shell_parse_argv(line, NULL, &words, NULL)) rs_note_arguments(words);
}

static output *find_output(const char *identity) {
    return identity ? g_hash_table_lookup(guard.outputs, identity) : NULL;
}

static char *identity_of_output(const char *path) {
    return rs_is_stdout(path) ? g_strdup("stdout") : rs_is_stderr(path) ? NULL : identity_of(path);
}

static gboolean check_output(const output *self, GError **error) {
    const char *input = g_hash_table_lookup(guard.inputs, self->identity);
    if (!input) input = g_hash_table_lookup(guard.arguments, self->identity);
    return !input || self->may_update ||
           rs_refuse(error, "%s: writing it would replace %s, which this command uses; choose another name", self->path,
                     input);
}

gboolean rs_declare_output(const char *path, GError **error) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter();
    g_autofree char *identity = identity_of_output(path);
    if (!identity) return TRUE;
    const output *other = find_output(identity);
    const char *stream = g_hash_table_lookup(guard.streams, identity);
    if (other && rs_is_stdout(path)) return rs_refuse(error, "only one output can be -; name files for the others");
    if (other)
        return rs_refuse(error, "%s: writing it would replace %s, which is another output; give each a name of its own",
                         path, other->path);
    if (stream)
        return rs_refuse(error, "%s: writing it would replace what %s is redirected to; choose another name", path,
                         stream);
    output *added = g_new(output, 1);
    *added = (output){.path = g_strdup(path), .identity = g_steal_pointer(&identity)};
    g_hash_table_insert(guard.outputs, added->identity, added);
    return check_output(added, error);
}

void rs_allow_update(const char *output_path, const char *input_path) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter();
    g_autofree char *identity = identity_of(input_path);
    output *same = find_output(identity);
    if (same && strcmp(same->path, output_path) == 0) same->may_update = true;
}

gboolean rs_check_outputs(GError **error) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter();
    const char *input = guard.stdout_identity ? g_hash_table_lookup(guard.inputs, guard.stdout_identity) : NULL;
    if (input) return rs_refuse(error, "stdout goes to %s, which is an input; redirect it to another file", input);
    g_autoptr(GList) outputs = g_hash_table_get_values(guard.outputs);
    for (const GList *each = outputs; each; each = each->next)
        if (!check_output(each->data, error)) return FALSE;
    return TRUE;
}

bool rs_is_output(const char *path) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = enter();
    g_autofree char *identity = identity_of_output(path);
    return identity && (find_output(identity) || g_hash_table_contains(guard.streams, identity));
}
