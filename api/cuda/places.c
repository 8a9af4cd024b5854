/* Says where an address lies among the allocations, for the messages about faults. */
#include "api/cuda/runtime.h"

#include <stdio.h>

enum { REMEMBERED_FREES = 64 };

static rs_region freed[REMEMBERED_FREES];
static size_t free_count;

void rs_remember_freed(const rs_region *region) {
    freed[free_count++ % REMEMBERED_FREES] = *region;
}

void rs_describe_offset(const void *address, rs_span array, const char *name, char place[RS_PLACE_BYTES]) {
    int64_t offset = (int64_t)((uintptr_t)address - (uintptr_t)array.address), bytes = (int64_t)array.bytes;
    snprintf(place, RS_PLACE_BYTES, "%lld B %s %s of %lld B",
             (long long)(offset < 0       ? -offset
                         : offset < bytes ? offset
                                          : offset - bytes),
             offset < 0       ? "before the start of"
             : offset < bytes ? "into"
                              : "past the end of",
             name, (long long)bytes);
}

static bool describe(const void *address, const rs_region *region, bool is_freed, char place[RS_PLACE_BYTES]) {
    char name[64];
    const char *state = is_freed ? "freed " : "";
    if (region->kind == RS_REGION_DEVICE || region->kind == RS_REGION_SYMMETRIC)
        snprintf(name, sizeof name, "device %d's %s%sallocation", rs_device_of(region->memory), state,
                 region->kind == RS_REGION_SYMMETRIC ? "symmetric " : "");
    else
        snprintf(name, sizeof name, "a %s%s allocation", state,
                 region->kind == RS_REGION_MANAGED ? "managed" : "pinned");
    rs_describe_offset(address, (rs_span){.address = region->start, .bytes = region->bytes}, name, place);
    return true;
}

bool rs_describe_place(const void *address, char place[RS_PLACE_BYTES]) {
    const rs_region *region = rs_region_at(address);
    if (region || (region = rs_region_guarded_by(address))) return describe(address, region, false, place);
    for (size_t age = 1; age <= REMEMBERED_FREES && age <= free_count; age++) {
        region = &freed[(free_count - age) % REMEMBERED_FREES];
        if ((uintptr_t)address - (uintptr_t)region->start < region->bytes)
            return describe(address, region, true, place);
    }
    return false;
}
