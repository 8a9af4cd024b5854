#include "platforms/node.h"

#include "text/input.h"

const char *const rs_device_prefixes[RS_DEVICE_KINDS] = {"cpu", "gpu", "nic", "pcie"};

static const char *const count_keys[RS_DEVICE_KINDS] = {"node.cpu.sockets", "node.gpu.count", "node.nic.count",
                                                        "node.pcie.switches"};
static const char *const attach_keys[RS_DEVICE_KINDS] = {NULL, "node.gpu.attach", "node.nic.attach",
                                                         "node.pcie.attach"};
static const char *const reach_names[] = {"never", "switch", "always", NULL};

/* Payload bytes a second over 16 lanes, from generation 3 on; docs/platforms.md gives the sources. */
static const double pcie_x16_bandwidth[] = {13.1e9, 26e9, 55.1e9};

/* What routes are made of, besides the devices' own links. */
typedef struct wiring {
    int first_socket_link; /* then one for each ordered pair */
    int64_t socket_latency, pcie_latency;
} wiring;

int rs_node_add_link(rs_node *node, rs_link_kind kind, double bandwidth) {
    rs_link link = {kind, false, bandwidth};
    g_array_append_val(node->links, link);
    return (int)node->links->len - 1;
}

static int add_both_ways(rs_node *node, rs_link_kind kind, double bandwidth) {
    rs_node_add_link(node, kind, bandwidth);
    return rs_node_add_link(node, kind, bandwidth) - 1;
}

/* A switch can hang only from an earlier one, which rules out loops. @return -1 if @p name is no possible parent. */
static int find_parent(const rs_node *node, const rs_device *child, const char *name) {
    int socket = rs_numbered_name(name, "cpu"), pcie = rs_numbered_name(name, "pcie");
    if (socket >= 0 && socket < node->count[RS_SOCKET]) return socket;
    int switches = child->kind == RS_PCIE_SWITCH ? child->number : node->count[RS_PCIE_SWITCH];
    return pcie >= 0 && pcie < switches ? rs_node_device(node, RS_PCIE_SWITCH, pcie) : -1;
}

static int depth_of(const rs_node *node, int device) {
    int depth = 0;
    for (; node->devices[device].parent >= 0; depth++) device = node->devices[device].parent;
    return depth;
}

static gboolean attach_devices(rs_node *node, rs_device_kind kind, const rs_document *document, GError **error) {
    const cJSON *list = rs_document_value(document, attach_keys[kind]);
    int listed = cJSON_GetArraySize(list), count = node->count[kind];
    if (count > 0 && listed > 0 && listed != count)
        return rs_document_refuse(document, attach_keys[kind], error,
                                  "has %d entries, but %s is %d; give one for each, or [] to spread them evenly",
                                  listed, count_keys[kind], count);
    rs_device_kind above = kind != RS_PCIE_SWITCH && node->count[RS_PCIE_SWITCH] > 0 ? RS_PCIE_SWITCH : RS_SOCKET;
    for (int i = 0; i < count; i++) {
        rs_device *device = &node->devices[rs_node_device(node, kind, i)];
        const char *name = cJSON_GetStringValue(cJSON_GetArrayItem(list, i));
        int parent =
            name ? find_parent(node, device, name) : rs_node_device(node, above, i * node->count[above] / count);
        if (parent < 0 || depth_of(node, parent) + (kind == RS_PCIE_SWITCH) > RS_MOST_PCIE_DEPTH)
            return rs_document_refuse(document, rs_label_printf("%s[%d]", attach_keys[kind], i).text, error,
                                      "cannot attach to \"%s\"; name one of cpu0 to cpu%d, or one of the %d switches "
                                      "from pcie0 on (for a switch, an earlier one; at most %d deep)",
                                      name, node->count[RS_SOCKET] - 1, node->count[RS_PCIE_SWITCH],
                                      RS_MOST_PCIE_DEPTH);
        device->parent = parent;
        device->socket = node->devices[parent].socket;
    }
    return TRUE;
}

static int add_devices(rs_node *node, const rs_document *document) {
    int total = 0;
    for (int kind = 0; kind < RS_DEVICE_KINDS; kind++) {
        node->first[kind] = total;
        total += node->count[kind] = rs_document_int(document, count_keys[kind]);
    }
    node->devices = g_new(rs_device, total);
    for (int kind = 0; kind < RS_DEVICE_KINDS; kind++)
        for (int i = 0; i < node->count[kind]; i++)
            node->devices[node->first[kind] + i] = (rs_device){.kind = kind, .number = i, .parent = -1, .socket = i};
    return total;
}

static void add_device_links(rs_node *node, int devices, const rs_document *document) {
    double pcie = rs_document_rate(document, "node.pcie.bandwidth");
    if (pcie == 0)
        pcie = pcie_x16_bandwidth[rs_document_int(document, "node.pcie.generation") - 3] *
               rs_document_int(document, "node.pcie.lanes") / 16;
    double messages = rs_quantity_or(rs_document_value(document, "node.nic.message_rate"), RS_FREQUENCY, 0);
    for (rs_device *device = node->devices; device < node->devices + devices; device++) {
        const char *memory = device->kind == RS_SOCKET ? "node.memory.bandwidth" : "node.gpu.memory_bandwidth";
        if (device->kind != RS_SOCKET) device->up_link = add_both_ways(node, RS_LINK_PCIE, pcie);
        if (device->kind == RS_NIC) device->inside_link = add_both_ways(node, RS_LINK_MESSAGES, messages);
        if (device->kind == RS_SOCKET || device->kind == RS_GPU)
            device->inside_link = rs_node_add_link(node, RS_LINK_MEMORY, rs_document_rate(document, memory));
    }
}

static void extend(rs_node_route *route, int link, int64_t latency) {
    route->links[route->count++] = (uint16_t)link;
    route->latency += latency;
}

static bool is_above(const rs_node *node, int ancestor, int device) {
    while (device >= 0 && device != ancestor) device = node->devices[device].parent;
    return device >= 0;
}

static void descend(const rs_node *node, const wiring *wires, int from, int to, rs_node_route *route) {
    if (from == to) return;
    descend(node, wires, from, node->devices[to].parent, route);
    extend(route, node->devices[to].up_link + 1, wires->pcie_latency);
}

static rs_node_route find_route(const rs_node *node, const wiring *wires, int from, int to) {
    const rs_device *source = &node->devices[from], *target = &node->devices[to];
    rs_node_route route = {0};
    if (source->kind == RS_SOCKET) extend(&route, source->inside_link, node->memory_latency);
    int top = from;
    for (; node->devices[top].parent >= 0 && !is_above(node, top, to); top = node->devices[top].parent)
        extend(&route, node->devices[top].up_link, wires->pcie_latency);
    route.crosses_cpu = node->devices[top].kind == RS_SOCKET;
    if (source->socket != target->socket) {
        extend(&route, wires->first_socket_link + top * node->count[RS_SOCKET] + target->socket, wires->socket_latency);
        top = target->socket;
    }
    descend(node, wires, top, to, &route);
    if (target->kind == RS_SOCKET) extend(&route, target->inside_link, node->memory_latency);
    return route;
}

static void find_routes(rs_node *node, const rs_document *document) {
    wiring wires = {(int)node->links->len, rs_document_duration(document, "node.socket_link.latency"),
                    rs_document_duration(document, "node.pcie.latency")};
    for (int pair = 0; pair < node->count[RS_SOCKET] * node->count[RS_SOCKET]; pair++)
        rs_node_add_link(node, RS_LINK_SOCKET, rs_document_rate(document, "node.socket_link.bandwidth"));
    int ends = node->first[RS_PCIE_SWITCH];
    node->routes = g_new(rs_node_route, (gsize)ends * ends);
    for (int pair = 0; pair < ends * ends; pair++)
        node->routes[pair] = find_route(node, &wires, pair / ends, pair % ends);
}

gboolean rs_node_build(rs_node *node, const rs_document *document, GError **error) {
    node->cores = rs_document_int(document, "node.cpu.cores");
    node->threads = rs_document_int(document, "node.cpu.threads");
    node->numa_domains = rs_document_int(document, "node.cpu.numa_domains");
    node->frequency = rs_quantity_or(rs_document_value(document, "node.cpu.frequency"), RS_FREQUENCY, 0);
    node->copy_rate = rs_document_rate(document, "node.cpu.copy_rate");
    node->reduce_rate = rs_document_rate(document, "node.cpu.reduce_rate");
    node->cache = rs_document_size(document, "node.cpu.cache");
    node->shared_cache = rs_document_size(document, "node.cpu.shared_cache");
    node->stream_rate = rs_document_rate(document, "node.cpu.stream_rate");
    node->fault_rate = rs_document_rate(document, "node.memory.fault_rate");
    node->cached_load = MIN(1, rs_document_rate(document, "node.memory.bandwidth") /
                                   rs_document_rate(document, "node.cpu.cache_bandwidth"));
    node->memory_latency = rs_document_duration(document, "node.memory.latency");
    node->nic_latency = rs_document_duration(document, "node.nic.latency");
    node->peer_access = rs_find_word(rs_document_text(document, "node.gpu.peer_access"), reach_names);
    node->gpudirect = rs_find_word(rs_document_text(document, "node.gpu.gpudirect_rdma"), reach_names);
    node->links = g_array_new(FALSE, FALSE, sizeof(rs_link));

    int devices = add_devices(node, document);
    for (int kind = RS_PCIE_SWITCH; kind > RS_SOCKET; kind--)
        if (!attach_devices(node, kind, document, error)) return FALSE;
    add_device_links(node, devices, document);
    find_routes(node, document);
    return rs_node_build_nvlink(node, document, error);
}

void rs_node_clear(rs_node *node) {
    if (node->links) g_array_unref(node->links);
    g_free(node->devices);
    g_free(node->routes);
    g_free(node->nvlink_width);
    g_free(node->nvlink);
}

static int distance_to_nic(const rs_node *node, int device, int nic) {
    int target = rs_node_device(node, RS_NIC, nic);
    const rs_node_route *route = rs_node_route_between(node, device, target);
    int obstacles = route->crosses_cpu + (node->devices[device].socket != node->devices[target].socket);
    return obstacles * (int)G_N_ELEMENTS(route->links) + route->count;
}

int rs_node_nearest_nic(const rs_node *node, int device, int turn) {
    int least = G_MAXINT, ties = 1, nic = 0;
    for (int i = 0; i < node->count[RS_NIC]; i++) {
        int distance = distance_to_nic(node, device, i);
        ties = distance < least ? 1 : ties + (distance == least);
        least = MIN(least, distance);
    }
    for (turn %= ties; distance_to_nic(node, device, nic) != least || turn-- > 0;) nic++;
    return nic;
}
