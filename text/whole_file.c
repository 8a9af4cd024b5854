#include "text/whole_file.h"

#include "text/file_guard.h"
#include "text/input.h"
#include "text/interrupt.h"
#include "text/progress.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

gboolean rs_is_stdout(const char *path) {
    return g_strcmp0(path, "-") == 0 || g_strcmp0(path, "/dev/stdout") == 0;
}

gboolean rs_is_stderr(const char *path) {
    return g_strcmp0(path, "/dev/stderr") == 0;
}

gboolean rs_is_special_file(const char *path) {
    return rs_is_stderr(path) || (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
}

static gboolean refuse_to_write(const rs_whole_file *file, GError **error) {
    return rs_refuse(error, "%s: cannot be written: %s", file->stream == stdout ? "stdout" : file->path,
                     g_strerror(errno));
}

char *rs_follow_links(const char *path) {
    enum { MOST_LINKS = 40 };
    char *current = g_strdup(path);
    for (int links = 0; links < MOST_LINKS; links++) {
        g_autofree char *target = g_file_read_link(current, NULL), *folder = g_path_get_dirname(current);
        if (!target) break;
        g_free(current);
        current = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
    }
    return current;
}

static void name_as(rs_whole_file *self, char *draft_name) {
    self->draft_name = draft_name;
    rs_remove_on_interrupt(draft_name);
}

static FILE *open_draft(rs_whole_file *self) {
    g_autofree char *given = self->path;
    self->path = rs_follow_links(given); /* a link stays a link */
    /* Where the file system allows, it has no name, so that not even a kill leaves any of it behind. */
    g_autofree char *folder = g_path_get_dirname(self->path), *name = g_strconcat(self->path, ".XXXXXX", NULL);
    int descriptor = access("/proc/self/fd", F_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
    if (descriptor < 0 && (descriptor = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, 0666)) >= 0)
        name_as(self, g_steal_pointer(&name));
    if (descriptor < 0) return NULL;
    struct stat old;
    if (stat(self->path, &old) == 0) fchmod(descriptor, old.st_mode & 0777);
    self->is_draft = TRUE;
    return fdopen(descriptor, "w");
}

rs_whole_file *rs_whole_file_open(const char *path, GError **error) {
    rs_progress_clear();
    if (!rs_check_outputs(error)) return NULL;
    g_autoptr(rs_whole_file) self = g_new(rs_whole_file, 1);
    *self = (rs_whole_file){.path = g_strdup(path)};
    self->stream = rs_is_stdout(path)         ? stdout
                   : rs_is_stderr(path)       ? stderr
                   : rs_is_special_file(path) ? fopen(path, "we")
                                              : open_draft(self);
    return self->stream || refuse_to_write(self, error) ? g_steal_pointer(&self) : NULL;
}

/* A link cannot replace a file, so the draft gets a name of its own first. */
static gboolean name_draft(rs_whole_file *self) {
    g_autofree char *nameless = g_strdup_printf("/proc/self/fd/%d", fileno(self->stream));
    while (!self->draft_name) {
        g_autofree char *name = g_strdup_printf("%s.%06x", self->path, g_random_int() >> 8);
        if (linkat(AT_FDCWD, nameless, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0)
            name_as(self, g_steal_pointer(&name));
        else if (errno != EEXIST)
            return FALSE;
    }
    return TRUE;
}

gboolean rs_whole_file_commit(rs_whole_file *file, GError **error) {
    if (fflush(file->stream) != 0 || ferror(file->stream) ||
        (file->is_draft &&
         (fsync(fileno(file->stream)) != 0 || !name_draft(file) || rename(file->draft_name, file->path) != 0)))
        return refuse_to_write(file, error);
    if (file->draft_name) rs_forget_temporary(file->draft_name);
    g_clear_pointer(&file->draft_name, g_free);
    return TRUE;
}

void rs_whole_file_free(rs_whole_file *file) {
    if (file->stream && file->stream != stdout && file->stream != stderr) fclose(file->stream);
    if (file->draft_name) rs_remove_folder(file->draft_name);
    g_free(file->draft_name);
    g_free(file->path);
    g_free(file);
}

int rs_scratch_file(const char *beside, GError **error) {
    gboolean has_folder = beside && !rs_is_stdout(beside) && !rs_is_special_file(beside);
    g_autofree char *folder = has_folder ? g_path_get_dirname(beside) : g_strdup(g_get_tmp_dir()),
                    *path = g_build_filename(folder, ".ranksim-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        unlink(path);
    else
        rs_refuse(error, "%s: cannot hold a temporary file: %s; %s", folder, g_strerror(errno),
                  has_folder ? "choose another folder" : "set TMPDIR to another folder");
    return descriptor;
}

void rs_remove_tree(int parent, const char *name) {
    if (unlinkat(parent, name, 0) == 0) return;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return;
    struct dirent64 entries[4];
    for (ssize_t length; (length = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < length;) {
            const struct dirent64 *entry = (const struct dirent64 *)((const char *)entries + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                rs_remove_tree(folder, entry->d_name);
            at += entry->d_reclen;
        }
    }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void rs_remove_folder(const char *path) {
    rs_remove_tree(AT_FDCWD, path);
    rs_forget_temporary(path);
}
