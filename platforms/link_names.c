/* What people call a link, and its ends. */
#include "platforms/platform.h"

static rs_label device_name(const rs_device *device) {
    return rs_label_printf("%s%d", rs_device_prefixes[device->kind], device->number);
}

static rs_link_ends nvlink_ends(const rs_node *node, int link) {
    int gpus = node->count[RS_GPU], i = 0, place = link - node->nvlink[0];
    if (node->nvswitches > 0)
        return rs_link_between(rs_label_printf("gpu%d", place / 2), rs_label_printf("nvswitch"), place % 2);
    while (node->nvlink[i] != link) i++;
    return rs_link_between(rs_label_printf("gpu%d", i / gpus), rs_label_printf("gpu%d", i % gpus), false);
}

rs_link_ends rs_node_link_ends(const rs_node *node, int link) {
    const rs_link *links = (const rs_link *)node->links->data;
    if (links[link].kind == RS_LINK_NVLINK) return nvlink_ends(node, link);
    if (links[link].kind == RS_LINK_SOCKET) {
        int pair = 0, sockets = node->count[RS_SOCKET];
        while (links[link - pair - 1].kind == RS_LINK_SOCKET) pair++;
        return rs_link_between(rs_label_printf("cpu%d", pair / sockets), rs_label_printf("cpu%d", pair % sockets),
                               false);
    }
    for (const rs_device *device = node->devices;; device++) {
        if (device->kind != RS_SOCKET && (link == device->up_link || link == device->up_link + 1))
            return rs_link_between(device_name(device), device_name(&node->devices[device->parent]),
                                   link != device->up_link);
        if (device->kind == RS_NIC && (link == device->inside_link || link == device->inside_link + 1))
            return rs_link_between(device_name(device), rs_label_printf(RS_WHOLE_NETWORK), link != device->inside_link);
        if (device->kind <= RS_GPU && link == device->inside_link)
            return rs_link_between(device_name(device), rs_label_printf("memory"), false);
    }
}

/* A link is named after the end that is further from the middle. */
static rs_label name_inside(const rs_node *node, int link) {
    rs_link_ends ends = rs_node_link_ends(node, link);
    const char *own = ends.returns ? ends.to.text : ends.from.text, *way = ends.returns ? "in" : "out";
    switch (g_array_index(node->links, rs_link, link).kind) {
    case RS_LINK_MEMORY: return rs_label_printf("%s memory", own);
    case RS_LINK_PCIE: return rs_label_printf("%s pcie %s", own, ends.returns ? "down" : "up");
    case RS_LINK_MESSAGES: return rs_label_printf("%s messages %s", own, way);
    case RS_LINK_SOCKET: return rs_label_printf("%s to %s", own, ends.to.text);
    default:
        return node->nvswitches > 0 ? rs_label_printf("%s nvlink %s", own, way)
                                    : rs_label_printf("%s nvlink to %s", own, ends.to.text);
    }
}

static rs_label name_cable(const rs_network *network, uint32_t id, int *node) {
    rs_link_ends ends = network->topology->ends(network, id);
    *node = ends.port < 0 ? -1 : ends.port / network->rails;
    if (ends.port >= 0) return rs_label_printf("nic%d %s", ends.port % network->rails, ends.returns ? "in" : "out");
    if (g_str_equal(ends.to.text, RS_WHOLE_NETWORK)) return ends.from;
    return ends.number < 0 ? rs_label_printf("%.28s to %.28s", ends.from.text, ends.to.text)
                           : rs_label_printf("%.24s to %.24s #%d", ends.from.text, ends.to.text, ends.number);
}

rs_label rs_platform_link_name(const rs_platform *platform, uint32_t id, int *node) {
    if (id < platform->network.link_count) return name_cable(&platform->network, id, node);
    uint32_t place = id - (uint32_t)platform->network.link_count;
    *node = (int)(place / platform->node.links->len);
    return name_inside(&platform->node, (int)(place % platform->node.links->len));
}

char *rs_platform_link_title(const rs_platform *platform, uint32_t id) {
    int node = 0;
    rs_label name = rs_platform_link_name(platform, id, &node);
    return node < 0 ? g_utf8_make_valid(name.text, -1) : g_strdup_printf("node%d.%s", node, name.text);
}
