/* From the devices that were found to a platform's node. */
#include "platforms/import/survey.h"

#include <math.h>
#include <string.h>

int rs_add_device(rs_found_node *node, rs_found_device device) {
    g_array_append_val(node->devices, device);
    return (int)node->devices->len - 1;
}

int rs_add_sockets_for_domains(rs_survey *survey, int last, int cpus, int runs) {
    rs_found_node *node = &survey->node;
    int sockets = last > 0 ? 2 : 1;
    for (node->numa_domains = 1; node->numa_domains * sockets <= last;) node->numa_domains *= 2;
    for (int i = 0; i < sockets; i++) rs_add_device(node, (rs_found_device){RS_SOCKET, .parent = -1});
    node->threads = cpus == 0 ? 0 : runs == 2 && cpus % 2 == 0 ? 2 : 1;
    node->cores = cpus == 0 ? 0 : cpus / node->threads * node->numa_domains;
    rs_assume(survey, "%s, with %s each: the file shows only NUMA domains", rs_format_count(sockets, "socket").text,
              rs_format_count(node->numa_domains, "NUMA domain").text);
    if (cpus)
        rs_assume(survey, "%s a core, from how the CPUs are numbered", rs_format_count(node->threads, "thread").text);
    return node->numa_domains;
}

void rs_note_pcie(rs_found_node *node, double transfers, int lanes) {
    int generation = transfers > 24 ? 5 : transfers > 12 ? 4 : transfers > 6 ? 3 : 0;
    if (transfers > 48 || (generation == 0 && transfers > 0))
        node->odd_pcie_speed = MAX(node->odd_pcie_speed, transfers);
    if (generation == 0 || generation * 64 + lanes < node->pcie_generation * 64 + node->pcie_lanes) return;
    node->pcie_generation = generation;
    node->pcie_lanes = CLAMP(lanes, 1, 32);
}

/* The first byte of an id names the chip: GV100, GA100, GH100 and GB100. */
void rs_note_gpu(rs_found_node *node, int device_id) {
    static const int chips[][2] = {{0x1d, 70}, {0x20, 80}, {0x23, 90}, {0x29, 100}};
    for (size_t i = 0; i < G_N_ELEMENTS(chips); i++)
        if (device_id >> 8 == chips[i][0] && !node->capability) node->capability = chips[i][1];
}

static int compare_order(const void *first, const void *second, void *node) {
    int a = rs_device_at(node, *(const int *)first)->order, b = rs_device_at(node, *(const int *)second)->order;
    return (a > b) - (a < b);
}

static GArray *list_devices(const rs_found_node *node, rs_device_kind kind) {
    GArray *list = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < (int)node->devices->len; i++)
        if (rs_device_at(node, i)->kind == kind) g_array_append_val(list, i);
    g_array_sort_with_data(list, compare_order, (void *)node);
    return list;
}

/* How many levels above @p device the two meet; more if they are on different sockets. */
static int distance(const rs_found_node *node, int device, int other) {
    int levels = 0;
    for (; device >= 0; device = rs_device_at(node, device)->parent, levels++)
        for (int above = other; above >= 0; above = rs_device_at(node, above)->parent)
            if (above == device) return rs_device_at(node, device)->kind == RS_SOCKET ? 100 : levels;
    return 200;
}

/* Those that the fabric names come first. After that, each GPU in turn, or each socket, gets its nearest. */
static void choose_nics(rs_survey *survey, GArray *nics, const GArray *users, guint wanted) {
    g_autofree bool *is_chosen = g_new0(bool, nics->len);
    for (guint turn = 0; turn < wanted; turn++) {
        int user = g_array_index(users, int, turn * users->len / wanted), least = G_MAXINT;
        guint best = 0;
        for (guint i = 0; i < nics->len; i++) {
            int nic = g_array_index(nics, int, i), cost = distance(&survey->node, nic, user);
            if (g_ptr_array_find_with_equal_func(survey->fabric.adapters, rs_device_at(&survey->node, nic)->name.text,
                                                 g_str_equal, NULL))
                cost -= 1000;
            if (is_chosen[i] || cost >= least) continue;
            least = cost;
            best = i;
        }
        is_chosen[best] = true;
    }
    rs_assume(survey, "the fabric has %s of each host, so the node's other %u are left out",
              rs_format_count(wanted, "port").text, nics->len - wanted);
    for (guint i = nics->len; i-- > 0;)
        if (!is_chosen[i]) g_array_remove_index(nics, i);
}

/* A bridge with one thing below it only passes that on, so it is no switch; nor is one that is too deep for the model.
 * Each device's number goes to @p numbers, or -1. @return the switches. */
static GArray *find_switches(const rs_found_node *node, int *numbers, int *too_deep) {
    int count = (int)node->devices->len;
    g_autofree int *branches = g_new0(int, count), *depths = g_new0(int, count);
    GArray *switches = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = count; i-- > 0;)
        if (rs_device_at(node, i)->parent >= 0 && (numbers[i] >= 0 || branches[i] > 0))
            branches[rs_device_at(node, i)->parent]++;
    for (int i = 0; i < count; i++) {
        const rs_found_device *device = rs_device_at(node, i);
        if (device->kind != RS_PCIE_SWITCH) continue;
        depths[i] = depths[device->parent];
        *too_deep += branches[i] >= 2 && depths[i] == RS_MOST_PCIE_DEPTH;
        if (branches[i] < 2 || depths[i] == RS_MOST_PCIE_DEPTH) continue;
        depths[i]++;
        numbers[i] = (int)switches->len;
        g_array_append_val(switches, i);
    }
    return switches;
}

static cJSON *list_parents(const rs_found_node *node, const GArray *list, const int *numbers) {
    cJSON *names = cJSON_CreateArray();
    for (guint i = 0; i < list->len; i++) {
        int parent = rs_device_at(node, g_array_index(list, int, i))->parent;
        while (numbers[parent] < 0) parent = rs_device_at(node, parent)->parent;
        cJSON_AddItemToArray(
            names,
            cJSON_CreateString(
                rs_label_printf("%s%d", rs_device_prefixes[rs_device_at(node, parent)->kind], numbers[parent]).text));
    }
    return names;
}

static void put_if_known(const rs_found_node *node, cJSON *platform, const char *path, int value) {
    if (value > 0) rs_put_value(platform, path, cJSON_CreateNumber(value), node->origin);
}

static void put_size_if_known(const rs_found_node *node, cJSON *platform, const char *path, uint64_t bytes) {
    if (bytes > 0) rs_put_value(platform, path, cJSON_CreateString(rs_format_size(bytes).text), node->origin);
}

static void write_nvlinks(rs_survey *survey, const rs_document *base, const int *numbers, int gpus, cJSON *platform) {
    const rs_found_node *node = &survey->node;
    int switches = node->links_to_nvswitches ? node->nvswitches : 0,
        usual = rs_document_int(base, "node.nvlink.switches");
    if (gpus > 1 && !node->shows_nvlinks && usual > 0 &&
        (node->nvswitches > 0 || gpus >= rs_document_int(base, "node.gpu.count"))) {
        rs_assume(survey, "the file shows no NVLinks, so the GPUs are behind NVSwitches, as they usually are");
        return;
    }
    if (gpus > 1 && !node->links_to_nvswitches && node->nvlinks->len == 0)
        rs_assume(
            survey,
            "there are no NVLinks, since the file shows none; `nvidia-smi topo -mp` and vendors' hints hide them");
    if (node->links_to_nvswitches && !switches) rs_assume(survey, "the number of NVSwitches, which changes no time");
    cJSON *mesh = cJSON_CreateArray();
    for (guint i = 0; i < node->nvlinks->len && !node->links_to_nvswitches; i++) {
        rs_found_nvlink link = g_array_index(node->nvlinks, rs_found_nvlink, i);
        cJSON *entry = rs_json_append_object(mesh);
        cJSON_AddStringToObject(entry, "from", rs_label_printf("gpu%d", numbers[link.from]).text);
        cJSON_AddStringToObject(entry, "to", rs_label_printf("gpu%d", numbers[link.to]).text);
        cJSON_AddNumberToObject(entry, "count", link.count);
    }
    rs_put_value(platform, "node.nvlink.switches",
                 cJSON_CreateNumber(node->links_to_nvswitches && !switches ? MAX(usual, 1) : switches),
                 switches ? node->origin : NULL);
    rs_put_value(platform, "node.nvlink.mesh", mesh, mesh->child ? node->origin : NULL);
    put_if_known(node, platform, "node.nvlink.links_per_gpu", node->links_to_nvswitches);
    if (node->nvlink_rate > 0)
        rs_put_value(platform, "node.nvlink.bandwidth",
                     cJSON_CreateString(rs_label_printf("%gGB/s", node->nvlink_rate / 1e9).text), node->origin);
}

static void write_nic_rate(rs_survey *survey, const rs_document *base, const GArray *nics, cJSON *platform) {
    g_autoptr(GArray) rates = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < nics->len; i++) {
        double rate = rs_device_at(&survey->node, g_array_index(nics, int, i))->rate;
        if (rate > 0) g_array_append_val(rates, rate);
    }
    double usual = rs_commonest(rates);
    if (survey->fabric.ports) return;
    if (usual == 0) {
        rs_assume(survey, "the NICs' speed, which is not in the file; network.technology and network.bandwidth set it");
        return;
    }
    if (g_array_index(rates, double, 0) != g_array_index(rates, double, rates->len - 1))
        rs_assume(survey, "all NICs have the commonest speed, %g Gb/s", usual * 8 / 1e9);
    rs_write_line_rate(base, usual, survey->node.origin, platform);
    if (!survey->node.has_only_ethernet && !survey->node.has_roce) return;
    if (survey->node.has_roce)
        rs_assume(survey, "the network is RoCE, since its adapters are for Ethernet and have RDMA");
    rs_put_value(platform, "network.technology", cJSON_CreateString(survey->node.has_roce ? "roce" : "ethernet"),
                 survey->node.origin);
    rs_put_value(platform, "network.bandwidth", cJSON_CreateString(rs_label_printf("%gGb/s", usual * 8 / 1e9).text),
                 survey->node.origin);
}

static void write_processors(rs_survey *survey, const rs_document *base, int sockets, cJSON *platform) {
    const rs_found_node *node = &survey->node;
    if (node->vendor) rs_put_value(platform, "node.cpu.vendor", cJSON_CreateString(node->vendor), node->origin);
    put_if_known(node, platform, "node.cpu.sockets", sockets);
    put_if_known(node, platform, "node.cpu.cores", node->cores);
    put_if_known(node, platform, "node.cpu.threads", node->threads);
    put_if_known(node, platform, "node.cpu.numa_domains", node->numa_domains);
    /* A rate that the base has for the same links is better than the data sheet's. */
    if (!rs_document_value(base, "node.pcie.bandwidth") ||
        node->pcie_generation != rs_document_int(base, "node.pcie.generation") ||
        node->pcie_lanes != rs_document_int(base, "node.pcie.lanes")) {
        put_if_known(node, platform, "node.pcie.generation", node->pcie_generation);
        put_if_known(node, platform, "node.pcie.lanes", node->pcie_lanes);
    }
    put_size_if_known(node, platform, "node.cpu.cache", node->cache);
    put_size_if_known(node, platform, "node.cpu.shared_cache", node->shared_cache);
    if (node->odd_pcie_speed > 48)
        rs_assume(survey, "PCIe is of generation 5, though the file shows %g GT/s; node.pcie.bandwidth sets its rate",
                  node->odd_pcie_speed);
    else if (node->odd_pcie_speed > 0)
        rs_assume(survey, "PCIe links of %g GT/s were idle, and are faster in use", node->odd_pcie_speed);
    if (!node->cores) rs_assume(survey, "the number of cores, which is not in the file");
    rs_assume(survey, node->pcie_generation ? "all PCIe links are as fast as the fastest GPU's or NIC's"
                                            : "PCIe's generation, which is not in the file");
}

int rs_write_node(rs_survey *survey, const rs_document *base, cJSON *platform) {
    rs_found_node *node = &survey->node;
    g_autoptr(GArray) sockets = list_devices(node, RS_SOCKET), gpus = list_devices(node, RS_GPU),
                      nics = list_devices(node, RS_NIC);
    if (nics->len == 0) {
        rs_assume(survey, "a NIC at the first socket, since the file shows none");
        g_array_append_vals(
            nics, &(int){rs_add_device(node, (rs_found_device){RS_NIC, .parent = g_array_index(sockets, int, 0)})}, 1);
    }
    if (survey->fabric.ports && nics->len > (guint)survey->fabric.ports)
        choose_nics(survey, nics, gpus->len ? gpus : sockets, (guint)survey->fabric.ports);
    else if (nics->len > 1 && !survey->fabric.ports)
        rs_assume(survey, "all %u NICs are on the one network, though some may be for storage or management",
                  nics->len);
    g_autofree int *numbers = memset(g_new(int, node->devices->len), 0xff, node->devices->len * sizeof(int));
    const GArray *numbered[] = {sockets, gpus, nics};
    for (size_t kind = 0; kind < G_N_ELEMENTS(numbered); kind++)
        for (guint i = 0; i < numbered[kind]->len; i++) numbers[g_array_index(numbered[kind], int, i)] = (int)i;
    int too_deep = 0;
    g_autoptr(GArray) switches = find_switches(node, numbers, &too_deep);
    if (too_deep)
        rs_assume(survey, "PCIe switches more than %d deep, of which there are %d, are part of the one above",
                  RS_MOST_PCIE_DEPTH, too_deep);
    write_processors(survey, base, (int)sockets->len, platform);
    rs_put_value(platform, "node.pcie.switches", cJSON_CreateNumber(switches->len), node->origin);
    rs_put_value(platform, "node.pcie.attach", list_parents(node, switches, numbers), node->origin);
    rs_put_value(platform, "node.gpu.count", cJSON_CreateNumber(gpus->len), node->origin);
    rs_put_value(platform, "node.gpu.attach", list_parents(node, gpus, numbers), node->origin);
    if (gpus->len > 0) {
        rs_assume(survey, "the GPUs' speed and memory are those of the model \"%s\"",
                  rs_document_text(base, "node.gpu.model"));
        write_nvlinks(survey, base, numbers, (int)gpus->len, platform);
        if (node->lacks_gpudirect)
            rs_put_value(platform, "node.gpu.gpudirect_rdma", cJSON_CreateString("never"), node->origin);
    }
    rs_put_value(platform, "node.nic.count", cJSON_CreateNumber(nics->len), node->origin);
    rs_put_value(platform, "node.nic.attach", list_parents(node, nics, numbers), node->origin);
    write_nic_rate(survey, base, nics, platform);
    return (int)nics->len;
}
