#include "toolchain/inspection.h"

#include "api/protocol/loader.h"
#include "text/input.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifdef __x86_64__
enum { OUR_MACHINE = EM_X86_64 };
#else
enum { OUR_MACHINE = EM_AARCH64 };
#endif

typedef struct image {
    const char *bytes;
    size_t length;
} image;

/* The @p bytes at @p offset, or NULL if they lie outside the file or are not aligned as ELF's tables are. */
static const void *at(image file, uint64_t offset, uint64_t bytes) {
    return offset <= file.length && bytes <= file.length - offset && offset % 8 == 0 ? file.bytes + offset : NULL;
}

static const Elf64_Shdr *section(image file, unsigned index) {
    const Elf64_Ehdr *header = at(file, 0, sizeof *header);
    return index < header->e_shnum ? at(file, header->e_shoff + index * sizeof(Elf64_Shdr), sizeof(Elf64_Shdr)) : NULL;
}

/* The string at @p offset, or "" if it does not end inside the file. */
static const char *text_at(image file, uint64_t offset) {
    return offset < file.length && memchr(file.bytes + offset, '\0', file.length - offset) ? file.bytes + offset : "";
}

/* The string at @p offset in the string table that @p table links to, or "" if that is not valid. */
static const char *name_in(image file, const Elf64_Shdr *table, uint64_t offset) {
    const Elf64_Shdr *strings = section(file, table->sh_link);
    return strings ? text_at(file, strings->sh_offset + offset) : "";
}

/* The path of the program's dynamic loader; "" if that is not valid, and NULL if it has none. */
static const char *interpreter_of(image file) {
    const Elf64_Ehdr *header = at(file, 0, sizeof *header);
    const Elf64_Phdr *segments = at(file, header->e_phoff, header->e_phnum * sizeof *segments);
    for (int i = 0; segments && i < header->e_phnum; i++)
        if (segments[i].p_type == PT_INTERP) return text_at(file, segments[i].p_offset);
    return NULL;
}

/* Open MPI 3 to 5 all call their library libmpi.so.40, but the name of its file goes on with libtool's age, which has
 * risen by 10 with each series (the file VERSION in open-mpi/ompi). The loader lists that file and runs nothing. */
static const char *find_openmpi_release(const char *loader, const char *program) {
    static const char *const releases[] = {"3.0", "3.1", "4.0", "4.1", "5.0"};
    static const char arrow[] = "libmpi.so.40 => ", stem[] = "/libmpi.so.40.";
    g_autofree char *list = NULL;
    g_spawn_sync(NULL, (char *[]){(char *)loader, "--list", (char *)program, NULL}, NULL, G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, &list, NULL, NULL, NULL);
    char *path = list ? strstr(list, arrow) : NULL, *end = path ? strstr(path, " (0x") : NULL;
    if (!end) return NULL;
    *end = '\0';
    g_autofree char *real = realpath(path + strlen(arrow), NULL);
    const char *name = real ? strstr(real, stem) : NULL;
    if (!name) return NULL;
    return releases[MIN(g_ascii_strtoull(name + strlen(stem), NULL, 10) / 10, G_N_ELEMENTS(releases) - 1)];
}

static gboolean contains_mpi(image file, const Elf64_Shdr *table) {
    const Elf64_Sym *symbols = at(file, table->sh_offset, table->sh_size);
    for (size_t i = 0; symbols && i < table->sh_size / sizeof *symbols; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && strcmp(name_in(file, table, symbols[i].st_name), "PMPI_Init") == 0)
            return TRUE;
    return FALSE;
}

/* Why a program that needs @p library cannot run, or NULL if it can. */
static const char *why_unusable(const char *library) {
    static const char *const real[] = {"libcudart.so.", "libnccl.so.", "libnvshmem_host.so.",
                                       "liboshmem.so.", "libsma.so.",  NULL};
    for (const char *const *prefix = real; *prefix; prefix++)
        if (g_str_has_prefix(library, *prefix))
            return "whose binary interface ranksim does not have; build the program from its source with `ranksim cc`";
    return rs_substitute_for(library) ? NULL : rs_why_refused(library);
}

static gboolean holds_gpu_code(image file, const Elf64_Shdr *table) {
    const Elf64_Shdr names = {.sh_link = ((const Elf64_Ehdr *)at(file, 0, sizeof(Elf64_Ehdr)))->e_shstrndx};
    return strcmp(name_in(file, &names, table->sh_name), ".nv_fatbin") == 0;
}

static char *check_needs(image file, const Elf64_Shdr *table, rs_inspection *found) {
    const Elf64_Dyn *entries = at(file, table->sh_offset, table->sh_size);
    for (size_t i = 0; entries && i < table->sh_size / sizeof *entries; i++) {
        const char *library = entries[i].d_tag == DT_NEEDED ? name_in(file, table, entries[i].d_un.d_val) : "";
        found->uses_openmpi |= strcmp(library, "libmpi.so.40") == 0;
        found->uses_gpus |= strcmp(library, "libranksim-cuda.so") == 0;
        found->is_linked |= rs_substitute_for(library) || g_str_has_prefix(library, "libranksim");
        if (why_unusable(library)) return g_strdup_printf("needs %s, %s", library, why_unusable(library));
    }
    return NULL;
}

/* What is wrong with the file, to follow its name in a message. This is NULL if nothing is, or if it is not ELF. */
static char *find_problem(image file, mode_t mode, rs_inspection *found) {
    static const char advice[] = "link it dynamically, or build it with `ranksim cc`";
    const Elf64_Ehdr *header = at(file, 0, sizeof *header);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return NULL;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != OUR_MACHINE)
        return g_strdup("is for another kind of processor; build it here with `ranksim cc`");
    if (header->e_type == ET_REL) return g_strdup("is an object file; link it with `ranksim cc`");
    if (!interpreter_of(file))
        return g_strconcat("is a static binary, so its MPI cannot be substituted; ", advice, NULL);
    if (mode & (S_ISUID | S_ISGID))
        return g_strdup("is set-user-ID or set-group-ID, so its MPI cannot be substituted; run a plain copy");
    char *problem = NULL;
    for (unsigned i = 0; !problem && section(file, i); i++) {
        const Elf64_Shdr *table = section(file, i);
        if (holds_gpu_code(file, table))
            return g_strdup(
                "was built by NVIDIA's nvcc, for a real GPU; build it from its source with `ranksim cc`, or "
                "with the nvcc of `ranksim env`");
        if (table->sh_type == SHT_DYNAMIC) problem = check_needs(file, table, found);
        if ((table->sh_type == SHT_SYMTAB || table->sh_type == SHT_DYNSYM) && contains_mpi(file, table))
            problem = g_strconcat("has an MPI linked into it, which cannot be substituted; ", advice, NULL);
    }
    if (!problem && found->uses_openmpi)
        found->openmpi_release = find_openmpi_release(interpreter_of(file), found->path);
    return problem;
}

gboolean rs_inspect_program(const char *name, rs_inspection *found, GError **error) {
    /* As Open MPI does, look in the working folder for a program that is not on the PATH. */
    char *path = strchr(name, '/') ? g_strdup(name) : g_find_program_in_path(name);
    if (!path) path = g_strconcat(g_file_test(name, G_FILE_TEST_EXISTS) ? "./" : "", name, NULL);
    *found = (rs_inspection){.path = path};
    struct stat facts;
    if (stat(found->path, &facts) != 0 || !S_ISREG(facts.st_mode)) return TRUE;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(found->path, FALSE, NULL);
    g_autofree char *problem = mapped ? find_problem((image){.bytes = g_mapped_file_get_contents(mapped),
                                                             .length = g_mapped_file_get_length(mapped)},
                                                     facts.st_mode, found)
                                      : NULL;
    if (problem) rs_refuse(error, "%s %s", name, problem);
    return !problem;
}
