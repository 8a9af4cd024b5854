/* The machine as two graphs: the network, and the inside of a node. Loads are percentages of the run's time. */
#include "scenario/link_census.h"
#include "scenario/picture/picture.h"

enum { MOST_NODE_LOADS = 250000, MOST_NODES = 2048, MOST_WIRES = 20000 };

/* One way of all the cables between two ends. */
typedef struct wire {
    rs_link_ends ends;
    int cables;
    double most, sum;
} wire;

static double load_of(const rs_machine *machine, uint32_t link, rs_time time) {
    return fmin(100 * rs_use_of_link(machine, link).time / (double)rs_time_max(time, 1), 100);
}

static cJSON *ends_json(const rs_link_ends *ends) {
    cJSON *list = cJSON_CreateArray();
    cJSON_AddItemToArray(list, rs_json_user_text(ends->from.text));
    cJSON_AddItemToArray(list, rs_json_user_text(ends->to.text));
    return list;
}

static void add_number(cJSON *array, double number) {
    cJSON_AddItemToArray(array, cJSON_CreateNumber(number));
}

static GArray *bundle_cables(const rs_machine *machine, int nodes, rs_time time) {
    const rs_network *network = &machine->platform->network;
    GArray *wires = g_array_new(FALSE, FALSE, sizeof(wire));
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t link = 0; link < network->link_count; link++) {
        rs_link_ends ends = network->topology->ends(network, link);
        if (ends.port >= nodes * network->rails || strcmp(ends.from.text, ends.to.text) == 0) continue;
        g_autofree char *key = g_strjoin("\n", ends.from.text, ends.to.text, NULL);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
        if (place == 0 && wires->len >= MOST_WIRES + 2 * (guint)(nodes * network->rails)) continue;
        if (place == 0) {
            place = g_array_append_vals(wires, &(wire){.ends = ends}, 1)->len;
            g_hash_table_insert(places, g_steal_pointer(&key), GUINT_TO_POINTER(place));
        }
        wire *own = &g_array_index(wires, wire, place - 1);
        own->cables++;
        own->sum += load_of(machine, link, time);
        own->most = fmax(own->most, load_of(machine, link, time));
    }
    return wires;
}

/* Each is [from, to, cables, the busiest one's load, their mean load]. */
static cJSON *wires_json(const rs_machine *machine, int nodes, rs_time time) {
    g_autoptr(GArray) wires = bundle_cables(machine, nodes, time);
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < wires->len; i++) {
        const wire *each = &g_array_index(wires, wire, i);
        cJSON *entry = ends_json(&each->ends);
        add_number(entry, each->cables);
        add_number(entry, round(each->most));
        add_number(entry, round(each->sum / each->cables));
        cJSON_AddItemToArray(list, entry);
    }
    return list;
}

/* Each is [from, to, kind, rate]. */
static cJSON *inside_json(const rs_node *node) {
    cJSON *list = cJSON_CreateArray();
    for (guint link = 0; link < node->links->len; link++) {
        const rs_link *each = &g_array_index(node->links, rs_link, link);
        rs_link_ends ends = rs_node_link_ends(node, (int)link);
        cJSON *entry = ends_json(&ends);
        cJSON_AddItemToArray(entry, cJSON_CreateString(rs_cause_names[RS_CAUSE_LINK + each->kind]));
        add_number(entry, round(each->bandwidth));
        cJSON_AddItemToArray(list, entry);
    }
    return list;
}

static void append_member(GString *json, const char *key, cJSON *value) {
    g_autofree char *printed = rs_json_print_line(value);
    g_string_append_printf(json, "\"%s\":%s,", key, printed);
    cJSON_Delete(value);
}

void rs_hardware_append(const rs_machine *machine, rs_time time, GString *json) {
    const rs_platform *platform = machine->platform;
    int links = (int)platform->node.links->len, used = 0;
    for (int rank = 0; rank < machine->ranks; rank++) used = MAX(used, machine->places[rank].node + 1);
    int nodes = MIN(used, MIN(MOST_NODES, MOST_NODE_LOADS / links));
    g_string_append_printf(json, "\"nodesUsed\":%d,\"nodeLoads\":[", used);
    for (int node = 0; node < nodes; node++) {
        g_string_append_c(json, '[');
        for (int link = 0; link < links; link++)
            g_string_append_printf(json, "%.0f,", load_of(machine, rs_platform_node_link(platform, node, link), time));
        rs_close_list(json, "],");
    }
    rs_close_list(json, "],");
    append_member(json, "topology", cJSON_CreateString(platform->network.topology->name));
    append_member(json, "wires", wires_json(machine, nodes, time));
    append_member(json, "inside", inside_json(&platform->node));
}
