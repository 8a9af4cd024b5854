#include "validation/hardware.h"

#include "text/input.h"
#include "text/words.h"
#include "validation/workshop.h"
#include <errno.h>

#include <stdio.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { ABSENT = 77 }; /* the exit status of a probe that finds no hardware */

typedef struct session {
    const rs_probing *probing;
    rs_measurements *measurements;
    rs_workshop *shop;
    char *nvcc, *launcher;
} session;

gboolean rs_parse_probes(const char *list, unsigned *probes, GError **error) {
    g_auto(GStrv) names = g_strsplit(*list ? list : " ", ",", -1);
    *probes = 0;
    for (char **name = names; *name; name++) {
        int index = rs_choose_word(g_strstrip(*name), WORDS("cpu", "mpi", "gpu", "nccl"), "probe", error);
        if (index < 0) return FALSE;
        *probes |= 1U << index;
    }
    return TRUE;
}

static gboolean skip(const char *what, const char *reason) {
    fprintf(stderr, "ranksim: skipped %s: %.*s\n", what, (int)strcspn(reason, "\n"), reason);
    return TRUE;
}

static gboolean collect(const session *self, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(self->shop->folder, name, NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return rs_refuse(error, "a probe ended without writing %s; run from a folder that all the nodes can see", name);
    g_autofree char *kept = self->probing->keep ? g_build_filename(self->probing->keep, name, NULL) : NULL;
    return (!kept || g_file_set_contents(kept, text, -1, error)) &&
           rs_measurements_read(self->measurements, path, (rs_run_shape){0}, error);
}

/* The cycles that ranksim's counting gives the probe's kernels; none where it cannot count. */
static GStrv count_work(rs_workshop *shop) {
    g_autofree char *ranksim = g_file_read_link("/proc/self/exe", NULL);
    bool counted = rs_workshop_run(shop, NULL,
                                   WORDS(ranksim, "cc", "-O2", "-pthread", "-DCOUNTING", "-o", "@counted", "%cpu.c")) &&
                   rs_workshop_run(shop, NULL,
                                   WORDS(ranksim, "run", "-np", "1", "--quiet", "--compute", "counted", "--set",
                                         "node.cpu.frequency=1GHz", "@counted"));
    GStrv cycles = g_strsplit(counted ? shop->output : "", " ", -1);
    if (!counted) skip("the cost of counted work", shop->output);
    return cycles;
}

static gboolean probe_cpu(const session *self, GError **error) {
    g_autofree char *compiler = rs_real_tool("CC", "cc");
    if (!compiler) return skip("the CPU", "there is no cc on the PATH");
    if (!rs_workshop_run(self->shop, compiler, WORDS("-O2", "-pthread", "-o", "@cpu", "%cpu.c")))
        return rs_workshop_refuse(self->shop, "building the CPU probe", "set CC to a C compiler", error);
    g_auto(GStrv) cycles = count_work(self->shop);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "@cpu");
    g_strv_builder_add(builder, "@cpu.json");
    rs_add_words(builder, cycles);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    if (!rs_workshop_run(self->shop, NULL, (const char *const *)words))
        return rs_workshop_refuse(self->shop, "the CPU probe", "it needs 1.5 GB of memory, or leave it out with --only",
                                  error);
    return collect(self, "cpu.json", error);
}

static gboolean probe_mpi(const session *self, GError **error) {
    g_autofree char *compiler = rs_real_tool("MPICC", "mpicc");
    if (!compiler) return skip("MPI", "there is no real mpicc on the PATH, and MPICC is not set");
    if (!self->launcher) return skip("MPI", "there is no real mpirun on the PATH, and no --launcher");
    if (!rs_workshop_run(self->shop, compiler, WORDS("-O2", "-o", "@mpi", "%mpi.c")))
        return rs_workshop_refuse(self->shop, "building the MPI probe", "set MPICC to the MPI's compiler", error);
    if (!rs_workshop_run(self->shop, self->launcher, WORDS("@mpi", "@mpi.json", self->probing->mpi_collectives)))
        return rs_workshop_refuse(self->shop, "the MPI probe",
                                  "give --launcher a command that starts two ranks or more", error);
    return collect(self, "mpi.json", error);
}

/* Sets @p present. Without a GPU, nvcc falls back from its own architecture to a usual one. */
static gboolean find_gpu(const session *self, bool *present, GError **error) {
    *present = false;
    if (!self->nvcc) return skip("GPUs", "there is no real nvcc on the PATH, and NVCC is not set");
    if (!rs_workshop_run(self->shop, self->nvcc, WORDS("-O2", "-arch=native", "-o", "@gpu", "%gpu.cu")))
        return rs_workshop_refuse(self->shop, "building the GPU probe", "set NVCC, or leave it out with --only", error);
    *present = rs_workshop_run(self->shop, self->probing->gpu_launcher, WORDS("@gpu"));
    if (self->shop->status == ABSENT) return skip("GPUs", self->shop->output);
    return *present || rs_workshop_refuse(self->shop, "looking for GPUs", "check --gpu-launcher", error);
}

static gboolean probe_gpu(const session *self, GError **error) {
    if (!rs_workshop_run(self->shop, self->probing->gpu_launcher, WORDS("@gpu", "@gpu.json")))
        return rs_workshop_refuse(self->shop, "the GPU probe", "it needs 0.5 GB on an idle GPU", error);
    return collect(self, "gpu.json", error);
}

static gboolean probe_nccl(const session *self, GError **error) {
    if (!rs_workshop_run(self->shop, self->nvcc, WORDS("-O2", "-arch=native", "-o", "@nccl", "%nccl.cu", "-lnccl")))
        return skip("NCCL", self->shop->output);
    if (rs_workshop_run(self->shop, self->probing->gpu_launcher,
                        WORDS("@nccl", "@nccl.json", self->probing->nccl_collectives)))
        return collect(self, "nccl.json", error);
    return self->shop->status == ABSENT
               ? skip("NCCL", self->shop->output)
               : rs_workshop_refuse(self->shop, "the NCCL probe", "try it with NCCL_DEBUG=WARN", error);
}

/* NULL if the real tools cannot build it. */
static char *build_program(const session *self) {
    const rs_probing *probing = self->probing;
    bool uses_mpi = probing->probes & RS_MPI_PROBE;
    g_autofree char *mpicxx = uses_mpi ? rs_real_tool("MPICXX", "mpicxx") : NULL;
    g_autofree char *compiler = g_strconcat(self->nvcc, mpicxx ? " -ccbin " : NULL, mpicxx, NULL);
    g_autofree char *source = g_canonicalize_filename(probing->source, NULL),
                    *program = g_build_filename(self->shop->folder, "program", NULL);
    if (!rs_workshop_run(
            self->shop, compiler,
            WORDS("-O2", "-arch=native", "-o", program, source, probing->probes & RS_NCCL_PROBE ? "-lnccl" : NULL)))
        return NULL;
    const char *launcher = uses_mpi ? self->launcher : probing->gpu_launcher;
    g_autofree char *quoted = g_shell_quote(program);
    return g_strjoin(" ", launcher ? launcher : "", quoted, probing->arguments, NULL);
}

static gboolean probe_kernels(const session *self, GError **error) {
    rs_workshop *shop = self->shop;
    if (!rs_workshop_run(shop, self->nvcc,
                         WORDS("-O2", "-shared", "-Xcompiler", "-fPIC", "-o", "@kernels.so", "%kernels.cu", "-lcupti")))
        return skip("the program's kernels, for want of CUPTI", shop->output);
    g_autofree char *command = self->probing->program ? g_strdup(self->probing->program) : build_program(self);
    if (!command) return skip("the program's kernels, as the real nvcc cannot build it", shop->output);
    g_autofree char *library = g_build_filename(shop->folder, "kernels.so", NULL),
                    *file = g_build_filename(shop->folder, "kernels.json", NULL);
    shop->environment = g_environ_setenv(shop->environment, "CUDA_INJECTION64_PATH", library, TRUE);
    shop->environment = g_environ_setenv(shop->environment, "RANKSIM_KERNELS_FILE", file, TRUE);
    bool ran = rs_workshop_run(shop, command, NULL);
    if (!ran && self->probing->program)
        return rs_workshop_refuse(shop, command, "it must be built by the real nvcc, and end with 0", error);
    if (!ran) return skip("the program's kernels, as it failed on this hardware", shop->output);
    return g_file_test(file, G_FILE_TEST_EXISTS) ? collect(self, "kernels.json", error)
                                                 : skip("the program's kernels", "it ran none");
}

static gboolean run_probes(const session *self, GError **error) {
    unsigned probes = self->probing->probes;
    bool has_program = self->probing->program || self->probing->source, present = false;
    if ((probes & RS_CPU_PROBE && !probe_cpu(self, error)) || (probes & RS_MPI_PROBE && !probe_mpi(self, error)))
        return FALSE;
    if ((probes & (RS_GPU_PROBE | RS_NCCL_PROBE) || has_program) && !find_gpu(self, &present, error)) return FALSE;
    return !present ||
           ((!(probes & RS_GPU_PROBE) || probe_gpu(self, error)) &&
            (!(probes & RS_NCCL_PROBE) || probe_nccl(self, error)) && (!has_program || probe_kernels(self, error)));
}

gboolean rs_probe_hardware(const rs_probing *probing, rs_measurements *measurements, GError **error) {
    g_auto(rs_workshop) shop = {0};
    if (!probing->probes && !probing->program) return TRUE;
    if (probing->keep && g_mkdir_with_parents(probing->keep, 0777) != 0)
        return rs_refuse(error, "--keep: %s: %s; name a folder that can be written", probing->keep, g_strerror(errno));
    if (!rs_workshop_open(&shop, probing->launcher || probing->gpu_launcher, error)) return FALSE;
    g_autofree char *nvcc = rs_real_tool("NVCC", "nvcc"), *mpirun = rs_real_tool(NULL, "mpirun");
    g_autofree char *launcher = probing->launcher ? g_strdup(probing->launcher)
                                : mpirun          ? g_strconcat(mpirun, " -np 2", NULL)
                                                  : NULL;
    return run_probes(&(session){probing, measurements, &shop, nvcc, launcher}, error);
}
