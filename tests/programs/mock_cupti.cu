// Plays the CUDA driver and CUPTI for the kernel probe: it loads the probe, and hands it a few records at the end.
#include <cupti.h>
#include <dlfcn.h>

#include <cstdlib>

static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool enabled;

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc first,
                                           CUpti_BuffersCallbackCompleteFunc second) {
    request = first;
    complete = second;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    enabled |= kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t filled, CUpti_Activity **record) {
    uint8_t *next = *record ? reinterpret_cast<uint8_t *>(*record) + sizeof(CUpti_ActivityKernel9) : buffer;
    *record = reinterpret_cast<CUpti_Activity *>(next);
    return next < buffer + filled ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityFlushAll(uint32_t) {
    static const struct {
        const char *name;
        int blocks, nanoseconds;
    } launches[] = {{"_Z3dotPKfS0_Pfi", 2, 1000},
                    {"_ZN4blas3dotIfLi4EEEvPT_", 2, 2000},
                    {"_ZN12_GLOBAL__N_13dotEv", 2, 9000},
                    {"_Z3dotPKfS0_Pfi", 4, 7000},
                    {"f", 1, 10},
                    {"_Z21ncclDevKernel_Genericv", 1, 500}};
    uint8_t *buffer = nullptr;
    size_t size = 0, most = 0;
    request(&buffer, &size, &most);
    auto *record = reinterpret_cast<CUpti_ActivityKernel9 *>(buffer);
    for (const auto &launch : launches) {
        *record = {};
        record->kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
        record->name = launch.name;
        record->gridX = launch.blocks;
        record->gridY = record->gridZ = record->blockZ = 1;
        record->blockX = record->blockY = 16;
        record->start = 100;
        record->end = 100 + launch.nanoseconds;
        record++;
    }
    complete(nullptr, 0, buffer, size, enabled ? reinterpret_cast<uint8_t *>(record) - buffer : 0);
    return CUPTI_SUCCESS;
}

int main() {
    void *probe = dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
    return !probe || reinterpret_cast<int (*)()>(dlsym(probe, "InitializeInjection"))() != 1;
}
