/* What the descriptions have said so far. Each format fills in what it knows, and zero means that it does not. */
#pragma once

#include "platforms/node.h"

/* A socket, a PCIe switch, a GPU or a NIC. It comes after its parent. */
typedef struct rs_found_device {
    rs_device_kind kind;
    int parent;  /* -1 for a socket */
    int order;   /* among its kind, with ties in the order found */
    double rate; /* of a NIC */
    rs_label name;
} rs_found_device;

typedef struct rs_found_nvlink {
    int from, to, count; /* devices */
} rs_found_nvlink;

typedef struct rs_found_node {
    const char *origin;
    GArray *devices, *nvlinks;
    int cores, threads, numa_domains; /* as the schema counts them */
    const char *vendor;
    int pcie_generation, pcie_lanes;
    int capability; /* ten times the GPUs' */
    int nvswitches, links_to_nvswitches;
    double nvlink_rate;
    uint64_t cache, shared_cache; /* of a core, and of a socket */
    bool shows_nvlinks, has_only_ethernet;
    bool has_roce; /* its RDMA adapters are all Ethernet ones */
    bool lacks_gpudirect;
    double odd_pcie_speed; /* of a device whose generation a platform cannot have, in GT/s */
} rs_found_node;

typedef struct rs_found_cable {
    int from, to; /* switches, except that a host's cable is from the host */
    int port;     /* of that host, or -1 */
    double rate;
} rs_found_cable;

typedef struct rs_found_fabric {
    const char *origin;
    GPtrArray *hosts, *switches; /* their names */
    GArray *cables;
    GPtrArray
        *adapters; /* the names that hosts' adapters have, in the order of their ports; there may be several sets */
    int ports;     /* of each host; 0 if cables only say what is joined, with `to` above `from` */

    /* SimGrid gives routes in the place of cables, and a little of a host. */
    cJSON *routed;
    int cores;
    double speed;
} rs_found_fabric;

typedef struct rs_survey {
    rs_found_node node;
    rs_found_fabric fabric;
    GPtrArray *assumptions;
    GPtrArray *losses; /* NULL, unless the fabric is read directly as a platform */
} rs_survey;

typedef struct rs_description_format {
    bool describes_fabric;
    const char *sign; /* a regular expression */
    gboolean (*read)(rs_survey *survey, char *text, const char *origin, GError **error);
} rs_description_format;

extern const rs_description_format rs_nvidia_smi_format, rs_nccl_xml_format, rs_hwloc_format, rs_slurm_format,
    rs_ibnetdiscover_format, rs_simgrid_xml_format;

/** Tell the user of an assumption, unless the same has been told already. */
void rs_assume(rs_survey *survey, const char *format, ...) G_GNUC_PRINTF(2, 3);

/** An assumption that contradicts the fabric's description, which is told even when the import is implicit. */
void rs_leave_out(rs_survey *survey, const char *format, ...) G_GNUC_PRINTF(2, 3);

/** This machine, as hwloc's XML. */
char *rs_describe_this_machine(GError **error);

/* node.c */

int rs_add_device(rs_found_node *node, rs_found_device device);

static inline rs_found_device *rs_device_at(const rs_found_node *node, int index) {
    return &g_array_index(node->devices, rs_found_device, index);
}

/** For formats that have only NUMA domains, of which the highest is @p last, each with @p cpus hardware threads in @p
 * runs of consecutive numbers. The sockets become the first devices. @return how many domains each has. */
int rs_add_sockets_for_domains(rs_survey *survey, int last, int cpus, int runs);

/** From a device's rate on one lane, in GT/s. The fastest counts, since an idle link slows down. */
void rs_note_pcie(rs_found_node *node, double transfers, int lanes);

/** From a GPU's PCI device id. */
void rs_note_gpu(rs_found_node *node, int device_id);

/** Write the node, with no more NICs than the fabric has ports for. @return how many it has. */
int rs_write_node(rs_survey *survey, const rs_document *base, cJSON *platform);

/* fabric.c */

/** Say that the network's cables have this line rate. */
void rs_write_line_rate(const rs_document *base, double rate, const char *origin, cJSON *platform);

gboolean rs_write_fabric(rs_survey *survey, const rs_document *base, int nics, cJSON *platform, GError **error);

/* simgrid.c */

void rs_write_routed(rs_survey *survey, const rs_document *base, cJSON *platform);

/* import.c */

/** Give the dotted @p path a value, which is taken over, and say that it is from @p origin unless that is NULL. */
void rs_put_value(cJSON *platform, const char *path, cJSON *value, const char *origin);

/** The commonest of @p values, and the greatest of those; 0 if there are none. It sorts them. */
double rs_commonest(GArray *values);
