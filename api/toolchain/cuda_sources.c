#include "api/toolchain/cuda_sources.h"

#include "api/translator/translator.h"
#include "text/input.h"
#include "text/words.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/wait.h>

typedef enum role { FLAG, CUDA_SOURCE, C_SOURCE, OTHER_INPUT, OUTPUT, DEPENDENCY_FLAG, LINK_FLAG, STAGE, OURS } role;

typedef struct build {
    char *const *words;
    role *roles;
    int count;
    gboolean is_clang, for_debugger, only_preprocesses, only_links_devices, is_optimised, has_standard;
    const char *output;
    GPtrArray *temporaries; /* in order of making */
} build;

static role role_of(const char *word, const char *language) {
    if (word[0] != '-' && language)
        return rs_is_one_of(language, "cu cuda") ? CUDA_SOURCE : strcmp(language, "c") == 0 ? C_SOURCE : OTHER_INPUT;
    if (word[0] != '-')
        return g_str_has_suffix(word, ".cu") ? CUDA_SOURCE : g_str_has_suffix(word, ".c") ? C_SOURCE : OTHER_INPUT;
    if (g_str_has_prefix(word, "-o")) return OUTPUT;
    if (g_str_has_prefix(word, "-x") || rs_is_one_of(word, "-G -dlink")) return OURS;
    if (rs_is_one_of(word, "-c -S -E -M -MM")) return STAGE;
    if (g_str_has_prefix(word, "-M")) return DEPENDENCY_FLAG;
    return rs_begins_with_any(word, "-l -L -Wl, -Xlinker -shared") ? LINK_FLAG : FLAG;
}

static void read_command(build *self, char *const *words, int compiler_words) {
    const char *language = NULL;
    *self = (build){.words = words,
                    .count = (int)g_strv_length((char **)words),
                    .temporaries = g_ptr_array_new_with_free_func(g_free)};
    self->roles = g_new0(role, self->count + 1);
    for (int i = compiler_words; words[i]; i++) {
        const char *word = words[i], *value = word + MIN(strlen(word), 2);
        gboolean is_object = g_regex_match_simple("\\.(o|a|so)$", word, G_REGEX_RAW, 0);
        role found = self->roles[i] = role_of(word, is_object ? NULL : language);
        if (rs_is_one_of(
                word, "-o -x -I -D -U -L -l -B -include -isystem -iquote -MF -MT -MQ -Xlinker -Xassembler --param") &&
            words[i + 1]) {
            self->roles[++i] = found;
            value = words[i];
        }
        if (found == OUTPUT) self->output = value;
        if (g_str_has_prefix(word, "-x")) language = strcmp(value, "none") == 0 ? NULL : value;
        if (g_str_has_prefix(word, "-O")) self->is_optimised = rs_is_one_of(value, "2 3 fast");
        if (g_str_has_prefix(word, "-std="))
            self->has_standard = !g_regex_match_simple("\\+\\+(98|03|0x|11)$", word, G_REGEX_RAW, 0);
        self->for_debugger |= strcmp(word, "-G") == 0;
        self->only_links_devices |= strcmp(word, "-dlink") == 0;
        self->only_preprocesses |= rs_is_one_of(word, "-E -M -MM");
    }
}

static void clear_build(build *self) {
    for (guint i = self->temporaries->len; i-- > 0;) g_remove(self->temporaries->pdata[i]);
    g_ptr_array_unref(self->temporaries);
    g_free(self->roles);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(build, clear_build)

static gboolean has_role(const build *self, role wanted, const char *prefix) {
    for (int i = 0; i < self->count; i++)
        if (self->roles[i] == wanted && g_str_has_prefix(self->words[i], prefix)) return TRUE;
    return FALSE;
}

gboolean rs_has_cuda_sources(char *const *arguments) {
    g_auto(build) self;
    read_command(&self, arguments, 0);
    return has_role(&self, CUDA_SOURCE, "");
}

static void add_words(GStrvBuilder *command, const char *words) {
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    rs_add_words(command, list);
}

/* Kernels are always optimised, as nvcc's are, and stay scalar, so that their instructions count as a GPU's would. */
static void add_kernel_flags(const build *self, GStrvBuilder *command) {
    if (!self->is_optimised && !self->for_debugger) add_words(command, "-O2");
    if (!self->has_standard) add_words(command, "-std=gnu++17");
    add_words(command, "-fno-tree-vectorize -fno-tree-slp-vectorize -fno-strict-aliasing -fno-math-errno");
    add_words(command, self->is_clang ? "-Qunused-arguments" : "-fno-tree-loop-distribute-patterns");
}

static int run(GStrvBuilder *builder, GError **error) {
    g_auto(GStrv) command = g_strv_builder_end(builder);
    int status = 0;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL, NULL, NULL,
                      &status, NULL))
        rs_refuse(error, "cannot run the compiler %s; install it, or name another in RANKSIM_CXX", command[0]);
    return *error || !WIFEXITED(status) ? 1 : WEXITSTATUS(status);
}

static char *with_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return g_strdup_printf("%.*s%s", (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path)), path,
                           extension);
}

/* Left alone, the compiler would name these after the temporary file. */
static void add_dependency_names(const build *self, const char *source, GStrvBuilder *command) {
    g_autofree char *name = g_path_get_basename(source), *usual = with_extension(name, ".o");
    const char *object = self->output ? self->output : usual;
    g_autofree char *list = with_extension(object, ".d");
    if (!has_role(self, DEPENDENCY_FLAG, "-MF")) RS_ADD_WORDS(command, "-MF", list);
    if (!has_role(self, DEPENDENCY_FLAG, "-MT") && !has_role(self, DEPENDENCY_FLAG, "-MQ"))
        RS_ADD_WORDS(command, "-MQ", object);
}

/* To @p output, or with NULL as the user has asked. */
static int preprocess(const build *self, const char *source, const char *output, GError **error) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (int i = 0; i < self->count; i++)
        if (self->roles[i] == FLAG || self->roles[i] == DEPENDENCY_FLAG ||
            (!output && (self->roles[i] == OUTPUT || self->roles[i] == STAGE)))
            g_strv_builder_add(command, self->words[i]);
    add_kernel_flags(self, command);
    add_words(command,
              "-D__CUDACC__ -D__NVCC__ -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=6 -D__CUDACC_VER_BUILD__=0 "
              "-include cuda_runtime.h -x c++");
    g_strv_builder_add(command, source);
    if (output) RS_ADD_WORDS(command, "-E", "-o", output);
    if (output && has_role(self, DEPENDENCY_FLAG, "")) add_dependency_names(self, source, command);
    return run(command, error);
}

/* The file keeps its name, since that of the object may follow from it. */
static const char *temporary_for(build *self, const char *source, GError **error) {
    char *folder = g_dir_make_tmp("ranksim-XXXXXX", error);
    if (!folder) return NULL;
    g_autofree char *name = g_path_get_basename(source), *renamed = with_extension(name, ".ii");
    g_ptr_array_add(self->temporaries, folder);
    g_ptr_array_add(self->temporaries, g_build_filename(folder, renamed, NULL));
    return self->temporaries->pdata[self->temporaries->len - 1];
}

static int translate(build *self, const char *source, GStrvBuilder *command, GError **error) {
    const char *path = temporary_for(self, source, error);
    int status = path ? preprocess(self, source, path, error) : 1;
    g_autofree char *text = NULL;
    if (status != 0 || !g_file_get_contents(path, &text, NULL, error)) return MAX(status, 1);
    g_autoptr(GString) warnings = g_string_new(NULL);
    g_autofree char *translated = rs_translate_cuda(text, warnings, error);
    fputs(warnings->str, stderr);
    g_strv_builder_add(command, path);
    return translated && g_file_set_contents(path, translated, -1, error) ? 0 : 1;
}

/* There is no device code to link, but a makefile will want the file. */
static int write_empty_object(const build *self, GError **error) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    RS_ADD_WORDS(command, self->words[0], "-c", "-x", "c", "/dev/null", "-o",
                 self->output ? self->output : "a_dlink.o");
    return run(command, error);
}

int rs_compile_cuda(char *const *command, int compiler_words, gboolean is_clang, GError **error) {
    g_auto(build) self;
    read_command(&self, command, compiler_words);
    self.is_clang = is_clang;
    if (self.only_links_devices) return write_empty_object(&self, error);
    gboolean has_cuda = has_role(&self, CUDA_SOURCE, "");
    g_autoptr(GStrvBuilder) final = g_strv_builder_new();
    int status = 0;
    for (int i = 0; i < self.count && status == 0; i++) {
        role found = self.roles[i];
        if (found == CUDA_SOURCE)
            status = self.only_preprocesses ? preprocess(&self, command[i], NULL, error)
                                            : translate(&self, command[i], final, error);
        else if (found == C_SOURCE)
            RS_ADD_WORDS(final, "-x", "c", command[i], "-x", "none");
        else if (found != OURS && (found != DEPENDENCY_FLAG || !has_cuda))
            g_strv_builder_add(final, command[i]);
    }
    if (has_cuda) add_kernel_flags(&self, final);
    return status != 0 || (has_cuda && self.only_preprocesses) ? status : run(final, error);
}
