#include "platforms/gpu.h"

#include <math.h>
#include <string.h>

rs_gpu rs_gpu_read(const rs_document *document) {
    return (rs_gpu){
        .model = rs_document_text(document, "node.gpu.model"),
        .memory = rs_document_size(document, "node.gpu.memory"),
        .multiprocessors = rs_document_int(document, "node.gpu.multiprocessors"),
        .cores = rs_document_int(document, "node.gpu.cores"),
        .capability = (int)lround(10 * rs_document_number(document, "node.gpu.compute_capability")),
        .frequency = rs_quantity_or(rs_document_value(document, "node.gpu.frequency"), RS_FREQUENCY, 0),
        .memory_bandwidth = rs_document_rate(document, "node.gpu.memory_bandwidth"),
        .memory_latency = rs_document_duration(document, "node.gpu.memory_latency"),
        .measured_kernels = rs_document_value(document, "cuda.kernels"),
    };
}

/* The entry whose size is nearest, as a ratio, is scaled to this one. An entry without a size fits any. */
int64_t rs_gpu_measured_time(const rs_gpu *gpu, const char *name, double threads) {
    double time = -1, nearest = INFINITY;
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, gpu->measured_kernels) {
        const cJSON *size = rs_json_member(entry, "threads");
        double scale = size ? threads / size->valuedouble : 1, distance = fmax(scale, 1 / scale);
        if (strcmp(rs_json_member(entry, "name")->valuestring, name) != 0 || distance >= nearest) continue;
        nearest = distance;
        time = scale * rs_quantity_or(rs_json_member(entry, "time"), RS_DURATION, 0);
    }
    return llround(fmin(time, (double)(INT64_MAX / 2)));
}
