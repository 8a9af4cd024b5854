/* The matrix of `nvidia-smi topo -m`, raw or pasted. It says how near each two devices are, and the tree is rebuilt
 * from that. */
#include "platforms/import/survey.h"
#include "text/input.h"

#include <string.h>

enum { MOST_DEVICES = 256, MOST_NVLINKS_OF_A_GPU = 18 };

/* From near to far. After these, a cell is NVLINKS and their number. */
typedef enum relation {
    SELF,
    ONE_SWITCH,
    SWITCHES,
    HOST_BRIDGE,
    SAME_DOMAIN,
    OTHER_DOMAIN,
    OTHER_SOCKET,
    NVLINKS
} relation;
static const char *const relation_names[] = {"X", "PIX", "PXB", "PHB", "NODE", "SYS", "SOC", NULL};

typedef struct matrix {
    int count, gpus, rows;
    char **names;
    uint8_t cells[MOST_DEVICES][MOST_DEVICES];
    int domains[MOST_DEVICES]; /* from 1, if known */
    const char *affinities[MOST_DEVICES];
    bool has_numa_column, has_coherent_gpus;
} matrix;

static char **split_cells(const char *line) {
    g_autoptr(GRegex) escapes = g_regex_new("(\\x1b|\\^\\[)?\\[[0-9;]*m|[|`]", G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(escapes, line, -1, 0, " ", 0, NULL);
    return g_regex_split_simple("\\s+", g_strstrip(plain), G_REGEX_RAW, 0);
}

static gboolean read_row(matrix *self, char **cells, GError **error) {
    int row = self->rows++, given = (int)g_strv_length(cells) - 1;
    if (given < self->count)
        return rs_refuse(error, "the row of %s has %d of its %d cells; paste the whole matrix, with no lines wrapped",
                         cells[0], given, self->count);
    for (int column = 0; column < self->count; column++) {
        int links = rs_numbered_name(cells[1 + column], "NV"),
            found = links > 0 && links <= 128 ? NVLINKS + links : rs_find_word(cells[1 + column], relation_names);
        if (found < 0 || (found == SELF) != (row == column))
            return rs_refuse(error, "\"%s\" cannot be how %s is joined to %s; paste the matrix again",
                             cells[1 + column], cells[0], self->names[column]);
        self->cells[row][column] = (uint8_t)found;
    }
    char **rest = cells + 1 + self->count;
    if (!rest[0] || !g_ascii_isdigit(*rest[0])) return TRUE;
    self->affinities[row] = g_intern_string(rest[0]);
    if (self->has_numa_column && rest[1] && rs_parse_int(rest[1], 0, 31, &self->domains[row], NULL))
        self->domains[row]++;
    /* A GPU's memory is a NUMA domain, in the last column, only where a coherent link joins it to a processor. */
    self->has_coherent_gpus |= self->has_numa_column && rest[1] && rest[2] && g_ascii_isdigit(*rest[2]);
    return TRUE;
}

static gboolean read_matrix(matrix *self, char **lines, const char *origin, GError **error) {
    int number = 0;
    for (; lines[number] && (!self->names || self->rows < self->count); number++) {
        g_auto(GStrv) cells = split_cells(lines[number]);
        if (!cells[0]) continue;
        if (!self->names && strcmp(cells[0], "GPU0") == 0) {
            while (cells[self->count] && strcmp(cells[self->count], "CPU") != 0 && self->count < MOST_DEVICES)
                self->count++;
            while (self->gpus < self->count && rs_numbered_name(cells[self->gpus], "GPU") >= 0) self->gpus++;
            if (g_strv_contains((const char *const *)cells, "X"))
                return rs_refuse(error, "%s:%d: the heading of the matrix is missing; paste it too", origin,
                                 number + 1);
            self->has_numa_column = strstr(lines[number], "NUMA Affinity");
            self->names = g_steal_pointer(&cells);
        } else if (self->names && strcmp(cells[0], self->names[self->rows]) == 0 && !read_row(self, cells, error)) {
            g_prefix_error(error, "%s:%d: ", origin, number + 1);
            return FALSE;
        }
    }
    if (!self->names) return rs_refuse(error, "%s: the heading of the matrix is missing; paste it too", origin);
    return self->rows == self->count || rs_refuse(error, "%s:%d: the row of %s is missing; paste the whole matrix",
                                                  origin, number, self->names[self->rows]);
}

/* Label each device with the first of those that it is joined to at least as nearly as @p limit. */
static void find_clusters(const matrix *self, relation limit, int *firsts) {
    for (int i = 0; i < self->count; i++) firsts[i] = i;
    for (int i = 0; i < self->count; i++) {
        for (int other = 0; other < i; other++) {
            int kept = MIN(firsts[i], firsts[other]), merged = MAX(firsts[i], firsts[other]);
            for (int each = 0; each <= i && self->cells[i][other] <= limit && kept != merged; each++)
                if (firsts[each] == merged) firsts[each] = kept;
        }
    }
}

/* A device with no domain of its own has that of one near it, or failing that, of the device before it. @return the
 * highest. */
static int find_domains(matrix *self) {
    int firsts[MOST_DEVICES], highest = 0;
    find_clusters(self, SAME_DOMAIN, firsts);
    for (int i = 0; i < self->count; i++) highest = MAX(highest, self->domains[i]);
    for (int i = 0; i < self->count; i++) {
        for (int other = 0; other < i && !self->domains[i]; other++)
            if (self->affinities[i] ? self->affinities[other] == self->affinities[i] : other == firsts[i])
                self->domains[i] = self->domains[other];
        if (!self->domains[i]) self->domains[i] = i == 0 || self->affinities[i] ? ++highest : self->domains[i - 1];
    }
    return highest - 1;
}

static int count_cpus(const char *affinity, int *runs) {
    g_auto(GStrv) ranges = g_strsplit(affinity ? affinity : "", ",", -1);
    int count = 0;
    for (*runs = 0; ranges[*runs]; ++*runs) {
        g_auto(GStrv) ends = g_strsplit(ranges[*runs], "-", 2);
        int first = 0, last = 0;
        if (ends[0] && rs_parse_int(ends[0], 0, 1 << 16, &first, NULL) &&
            rs_parse_int(ends[ends[1] != NULL], first, 1 << 16, &last, NULL))
            count += last - first + 1;
    }
    return count;
}

/* No GPU has so many links that it could give each peer its own, so those are one bundle to NVSwitches. */
static void add_nvlinks(const matrix *self, const int *devices, rs_survey *survey) {
    rs_found_node *node = &survey->node;
    int total = 0, width = MAX(self->cells[0][1] - NVLINKS, 0);
    bool are_alike = self->gpus > 2;
    for (int i = 0; i < self->gpus; i++) {
        for (int other = i + 1; other < self->gpus; other++) {
            rs_found_nvlink link = {devices[i], devices[other], self->cells[i][other] - NVLINKS};
            are_alike &= link.count == width;
            if (link.count > 0) g_array_append_val(node->nvlinks, link);
            if (link.count > 0 && i == 0) total += link.count;
        }
    }
    if (are_alike && total > MOST_NVLINKS_OF_A_GPU) total = node->links_to_nvswitches = width;
    node->shows_nvlinks = true;
    node->capability = total == 6 ? 70 : total == 8 || total == 12 ? 80 : total == 18 ? 90 : 0;
}

static void add_devices(matrix *self, char **lines, rs_survey *survey) {
    int outer[MOST_DEVICES], inner[MOST_DEVICES],
        outer_switches[MOST_DEVICES] = {0}, inner_switches[MOST_DEVICES] = {0}, devices[MOST_DEVICES] = {0}, runs = 0;
    int cpus = count_cpus(self->affinities[0], &runs),
        domains = rs_add_sockets_for_domains(survey, find_domains(self), cpus, runs);
    rs_found_node *node = &survey->node;
    find_clusters(self, SWITCHES, outer);
    find_clusters(self, ONE_SWITCH, inner);
    for (int i = 0; i < self->count; i++) {
        if (outer[i] == i)
            outer_switches[i] =
                rs_add_device(node, (rs_found_device){RS_PCIE_SWITCH, .parent = (self->domains[i] - 1) / domains});
        if (inner[i] == i)
            inner_switches[i] =
                rs_add_device(node, (rs_found_device){RS_PCIE_SWITCH, .parent = outer_switches[outer[i]]});
        g_autofree char *key = g_strconcat(self->names[i], ":", NULL);
        const char *name = self->names[i];
        for (char **line = lines; *line; line++)
            if (g_str_has_prefix(g_strstrip(*line), key))
                name = *line + strlen(key) + strspn(*line + strlen(key), " \t");
        devices[i] = rs_add_device(node, (rs_found_device){i < self->gpus ? RS_GPU : RS_NIC, inner_switches[inner[i]],
                                                           .name = rs_label_printf("%s", name)});
    }
    add_nvlinks(self, devices, survey);
    if (self->has_coherent_gpus)
        rs_assume(survey,
                  "the coherent link (C2C) that the column GPU NUMA ID implies is left out; PCIe stands for it");
}

static gboolean read_text(rs_survey *survey, char *text, const char *origin, GError **error) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree matrix *self = g_new0(matrix, 1);
    gboolean is_read = read_matrix(self, lines, origin, error);
    if (is_read && self->names) add_devices(self, lines, survey);
    g_strfreev(self->names);
    return is_read;
}

const rs_description_format rs_nvidia_smi_format = {false, "GPU0[\\s|]+(GPU1|NIC0|mlx|CPU|X\\s)", read_text};
