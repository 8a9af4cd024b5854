/* hwloc's XML, of formats 1 to 3. The library reads only formats up to its own, so it is used just to survey this
 * machine. */
#include "platforms/import/survey.h"
#include "text/input.h"
#include "text/xml.h"

#include <math.h>
#include <string.h>

#ifdef RS_HAVE_HWLOC

#include <hwloc.h>

char *rs_describe_this_machine(GError **error) {
    hwloc_topology_t topology = NULL;
    char *xml = NULL, *copy = NULL;
    int length = 0;
    if (hwloc_topology_init(&topology) == 0) {
        hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
        if (hwloc_topology_load(topology) == 0 && hwloc_topology_export_xmlbuffer(topology, &xml, &length, 0) == 0)
            copy = g_strdup(xml);
        if (xml) hwloc_free_xmlbuffer(topology, xml);
        hwloc_topology_destroy(topology);
    }
    if (!copy) rs_refuse(error, "hwloc cannot survey this machine; import the file that `lstopo node.xml` writes");
    return copy;
}

#else

char *rs_describe_this_machine(GError **error) {
    return rs_refuse_null(
        error,
        "ranksim was built without hwloc; build with libhwloc-dev, or import the file that `lstopo node.xml` writes");
}

#endif

enum { NVIDIA = 0x10de, AMD = 0x1002, MELLANOX = 0x15b3, NVSWITCH = -1, LARGEST_CACHE = 1 << 30 };

typedef struct reader {
    rs_found_node *node;
    int socket, sockets, cores, threads, domains, plain_nics, accelerators;
    double second_caches, third_caches; /* the bytes of all the L2 and L3 caches */
    GHashTable *owners;                 /* by hwloc's number for an object: its GPU, or NVSWITCH */
} reader;

static bool is(const rs_xml *object, const char *type) {
    return strcmp(rs_xml_attribute(object, "type"), type) == 0;
}

static void claim(const reader *self, const rs_xml *object, int owner) {
    g_hash_table_insert(self->owners, (char *)rs_xml_attribute(object, "gp_index"), GINT_TO_POINTER(owner));
    for (const rs_xml *child = object->child; child; child = child->next)
        if (is(child, "OSDev")) claim(self, child, owner);
}

/* The type is an enumeration up to format 2, and bits after that. */
static const char *rdma_name(const rs_xml *pci) {
    for (const rs_xml *child = pci->child; child; child = child->next)
        if (is(child, "OSDev") &&
            (rs_xml_number(child, "osdev_type", 0) == 3 || (int)rs_xml_number(child, "osdev_type", 0) & 32))
            return rs_xml_attribute(child, "name");
    return NULL;
}

/* As "0302 [10de:1db8] ...". A link's speed is in GB/s, and a fast device has 16 lanes. */
static void read_pci_device(reader *self, const rs_xml *pci, int parent) {
    char *rest = NULL;
    uint64_t class = g_ascii_strtoull(rs_xml_attribute(pci, "pci_type"), &rest, 16),
             vendor = g_ascii_strtoull(rest + strspn(rest, " ["), &rest, 16),
             id = g_ascii_strtoull(rest + (*rest == ':'), NULL, 16);
    const char *name = rdma_name(pci);
    if (class == 0x0680 && vendor == NVIDIA) {
        claim(self, pci, NVSWITCH);
        self->node->nvswitches++;
        return;
    }
    if (class == 0x0302 || (class >> 8 == 3 && (vendor == NVIDIA || vendor == AMD))) {
        claim(self, pci, rs_add_device(self->node, (rs_found_device){RS_GPU, .parent = parent}));
        if (vendor == NVIDIA) rs_note_gpu(self->node, (int)id);
    } else if (name || class == 0x0207 || class == 0x0c06 || (class == 0x0200 && vendor == MELLANOX)) {
        rs_add_device(self->node, (rs_found_device){RS_NIC, parent, .name = rs_label_printf("%s", name ? name : "")});
    } else {
        self->plain_nics += class >> 8 == 2;
        self->accelerators += class == 0x0380 || class >> 8 == 0x12;
        return;
    }
    rs_note_pcie(self->node, rs_xml_number(pci, "pci_link_speed", 0) / 2, 16);
}

static int current_socket(reader *self) {
    if (self->sockets == 0) self->socket = rs_add_device(self->node, (rs_found_device){RS_SOCKET, .parent = -1});
    self->sockets = MAX(self->sockets, 1);
    return self->socket;
}

/* @p bridge is the one that the object is below, or -1. Devices come after the processors that they are near. */
static void read_object(reader *self, const rs_xml *object, int bridge) {
    if (is(object, "Package") || is(object, "Socket")) {
        self->socket = rs_add_device(self->node, (rs_found_device){RS_SOCKET, .parent = -1});
        self->sockets++;
    } else if (is(object, "Bridge") && !g_str_has_prefix(rs_xml_attribute(object, "bridge_type"), "0")) {
        bridge = rs_add_device(self->node,
                               (rs_found_device){RS_PCIE_SWITCH, .parent = bridge < 0 ? current_socket(self) : bridge});
    } else if (is(object, "PCIDev")) {
        read_pci_device(self, object, bridge < 0 ? current_socket(self) : bridge);
    } else if (strcmp(rs_xml_attribute(object, "name"), "CPUVendor") == 0) {
        const char *vendor = rs_xml_attribute(object, "value");
        self->node->vendor = strstr(vendor, "Intel") ? "intel" : strstr(vendor, "AMD") ? "amd" : "other";
    }
    if (g_str_has_suffix(rs_xml_attribute(object, "type"), "Cache") && !is(object, "MemCache")) {
        double bytes = (double)g_ascii_strtoull(rs_xml_attribute(object, "cache_size"), NULL, 10);
        self->second_caches += rs_xml_number(object, "depth", 0) == 2 ? fmin(bytes, LARGEST_CACHE) : 0;
        self->third_caches += rs_xml_number(object, "depth", 0) == 3 ? fmin(bytes, LARGEST_CACHE) : 0;
    }
    self->cores += is(object, "Core");
    self->threads += is(object, "PU");
    self->domains += is(object, "NUMANode") && !strstr(rs_xml_attribute(object, "subtype"), "GPU");
    for (const rs_xml *child = object->child; child; child = child->next) read_object(self, child, bridge);
}

static char **gather_words(const rs_xml *matrix, const char *name) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (const rs_xml *part = matrix->child; part; part = part->next)
        if (strcmp(part->name, name) == 0) g_string_append_printf(text, " %s", part->text->str);
    return g_regex_split_simple("\\s+", g_strstrip(text->str), G_REGEX_RAW, 0);
}

static int owner_of(const reader *self, const char *index) {
    return GPOINTER_TO_INT(g_hash_table_lookup(self->owners, strchr(index, ':') ? strchr(index, ':') + 1 : index));
}

/* The matrix has MB/s over all the links between two objects. A link has 25 GB/s, or 20 in the first generation. */
static gboolean read_nvlinks(const reader *self, const rs_xml *matrix, rs_survey *survey, GError **error) {
    g_auto(GStrv) indexes = gather_words(matrix, "indexes"), values = gather_words(matrix, "u64values");
    guint count = g_strv_length(indexes), given = g_strv_length(values);
    if (given != count * count)
        return rs_refuse(error, "%s:%d: the matrix has %u values for %u objects; export the file again",
                         survey->node.origin, matrix->line, given, count);
    double each = self->node->capability >= 100 ? 50000 : 25000, to_processors = 0;
    for (guint i = 0; i < given; i++)
        if (fmod(g_ascii_strtod(values[i], NULL), each) != 0 && self->node->capability < 70) each = 20000;
    for (guint row = 0; row < count; row++) {
        int to_switches = 0;
        for (guint column = 0; column < count && owner_of(self, indexes[row]) > 0; column++) {
            rs_found_nvlink link = {
                owner_of(self, indexes[row]), owner_of(self, indexes[column]),
                (int)fmin(fmax(round(g_ascii_strtod(values[row * count + column], NULL) / each), 0), 128)};
            if (link.to == NVSWITCH) to_switches += link.count;
            if (link.to == 0) to_processors += link.count;
            if (link.to > link.from && link.count > 0) g_array_append_val(self->node->nvlinks, link);
        }
        self->node->links_to_nvswitches = MAX(self->node->links_to_nvswitches, to_switches);
    }
    self->node->shows_nvlinks = true;
    self->node->nvlink_rate = each * 1e6;
    if (to_processors > 0)
        rs_assume(survey, "the NVLinks between GPUs and processors are left out; PCIe stands for them");
    return TRUE;
}

static gboolean read_text(rs_survey *survey, char *text, const char *origin, GError **error) {
    g_autoptr(rs_xml) topology = rs_xml_parse(text, origin, error);
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    reader self = {&survey->node, .owners = owners};
    if (!topology) return FALSE;
    for (const rs_xml *child = topology->child; child; child = child->next)
        if (strcmp(child->name, "object") == 0) read_object(&self, child, -1);
    if (self.threads == 0)
        return rs_refuse(error, "%s: has no processors; give the whole file that `lstopo node.xml` writes", origin);
    current_socket(&self);
    int cores = self.cores ? self.cores : self.threads;
    survey->node.cores = MAX(cores / self.sockets, 1);
    survey->node.threads = MAX(self.threads / cores, 1);
    survey->node.numa_domains = MAX(self.domains / self.sockets, 1);
    survey->node.cache = (uint64_t)(self.second_caches / cores);
    survey->node.shared_cache = (uint64_t)(self.third_caches / self.sockets);
    if (self.accelerators)
        rs_assume(survey, "%s left out, for being no GPU that ranksim knows",
                  rs_format_count(self.accelerators, "accelerator").text);
    if (cores % self.sockets || self.threads % cores)
        rs_assume(survey, "all sockets and cores are alike, though the file's are not");
    if (self.plain_nics)
        rs_assume(survey, "%s left out, for having no RDMA", rs_format_count(self.plain_nics, "Ethernet adapter").text);
    for (const rs_xml *child = topology->child; child; child = child->next) {
        const char *name = g_str_has_prefix(child->name, "distances") ? rs_xml_attribute(child, "name") : "";
        if (strcmp(name, "NVLinkBandwidth") == 0) {
            if (!survey->node.shows_nvlinks && !read_nvlinks(&self, child, survey, error)) return FALSE;
        } else if (g_str_has_suffix(name, "Bandwidth")) {
            rs_assume(survey,
                      "the links in the matrix %s are left out; node.nvlink.mesh can stand for links between GPUs",
                      name);
        }
    }
    return TRUE;
}

const rs_description_format rs_hwloc_format = {false, "<topology[\\s>]", read_text};
