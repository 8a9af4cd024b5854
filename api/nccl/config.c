/* A communicator's configuration. The defaults and the valid values are those of NCCL's init.cc. */
#include "api/nccl/library.h"

#include <stdio.h>

typedef struct field {
    const char *name;
    int value, least, most;
    int usual; /* NCCL_CONFIG_UNDEF_INT if that depends on the machine */
    const char *effect;
} field;

static void name_field(const char *name, const char *value, const char *effect) {
    char setting[128];
    snprintf(setting, sizeof setting, "ncclConfig_t.%s = %s", name, value);
    rs_not_followed(setting, effect);
}

static ncclResult_t check_field(field self) {
    if (self.value == NCCL_CONFIG_UNDEF_INT || self.value == self.usual) return ncclSuccess;
    if (self.value < self.least || self.value > self.most)
        return rs_nccl_refuse(ncclInvalidArgument, "the configuration's %s is %d, but must be from %d to %d", self.name,
                              self.value, self.least, self.most);
    char value[16];
    snprintf(value, sizeof value, "%d", self.value);
    name_field(self.name, value, self.effect);
    return ncclSuccess;
}

ncclResult_t rs_check_config(const ncclConfig_t *config) {
    if (!config) return ncclSuccess;
    if (config->size != sizeof *config)
        return rs_nccl_refuse(ncclInvalidArgument, "the configuration must start as NCCL_CONFIG_INITIALIZER");
    int most_channels = config->maxCTAs > 0 ? config->maxCTAs : INT_MAX;
    const field fields[] = {
        {.name = "blocking",
         .value = config->blocking,
         .most = 1,
         .usual = 1,
         .effect = "lets the host go on while communicators are made and operations are queued"},
        {.name = "cgaClusterSize",
         .value = config->cgaClusterSize,
         .most = INT_MAX,
         .usual = 4,
         .effect = "changes how NCCL's blocks are placed on the multiprocessors"},
        {.name = "minCTAs",
         .value = config->minCTAs,
         .least = 1,
         .most = most_channels,
         .usual = 1,
         .effect = "raises the number of channels, and with it the bandwidth"},
        {.name = "maxCTAs",
         .value = config->maxCTAs,
         .least = 1,
         .most = INT_MAX,
         .usual = NCCL_CONFIG_UNDEF_INT,
         .effect = "limits the number of channels, and with it the bandwidth"},
        {.name = "splitShare",
         .value = config->splitShare,
         .most = 1,
         .usual = 0,
         .effect = "makes split communicators share their parent's connections"},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (check_field(fields[i])) return ncclInvalidArgument;
    if (config->netName)
        name_field("netName", config->netName, "chooses the network, which here is always the platform's");
    return ncclSuccess;
}
