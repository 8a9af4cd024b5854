#include "host/front_end/transpose.h"

#include "host/ranks/direct_access.h"

enum { TILE_BYTES = 4 << 20, MOST_OUTPUTS_IN_TILE = 64 };

/* A member that is blocked in an MPI call cannot tell that its output comes early. */
static bool is_suitable(const rs_host_call *call, uint64_t block, int size) {
    const rs_request *request = &call->request;
    uintptr_t input = (uintptr_t)request->input.address, output = (uintptr_t)request->output.address;
    uint64_t bytes = block * (uint64_t)size;
    return request->spec.api == RS_API_MPI && !request->spec.background && !call->table && !call->copy &&
           request->spec.bytes == block && request->input.bytes == bytes && request->output.bytes == bytes &&
           (input + bytes <= output || output + bytes <= input);
}

/* Put together in @p tile the outputs of @p count members from @p first on, and write them out. */
static bool move_tile(rs_host_call *const *calls, int size, int first, int count, char *tile) {
    uint64_t block = calls[0]->request.spec.bytes, output_bytes = calls[0]->request.output.bytes;
    rs_span places[MOST_OUTPUTS_IN_TILE];
    for (int source = 0; source < size; source++) {
        for (int i = 0; i < count; i++) places[i] = (rs_span){tile + i * output_bytes + source * block, block};
        rs_span blocks = {(char *)calls[source]->request.input.address + first * block, count * block};
        if (!rs_rank_scatter(calls[source]->process, blocks, places, (size_t)count)) return false;
    }
    for (int i = 0; i < count; i++) {
        const rs_host_call *call = calls[first + i];
        if (!rs_rank_transfer(call->process, &call->request.output, 1, tile + i * output_bytes, true)) return false;
    }
    return true;
}

bool rs_transpose(rs_host_call *const *calls, int size) {
    uint64_t block = calls[0]->request.spec.bytes, output_bytes = calls[0]->request.output.bytes;
    if (output_bytes <= RS_INLINE_BYTES) return false;
    for (int member = 0; member < size; member++)
        if (!is_suitable(calls[member], block, size)) return false;

    int in_tile = (int)CLAMP(TILE_BYTES / output_bytes, 1, MOST_OUTPUTS_IN_TILE);
    g_autofree char *tile = g_malloc(MIN(in_tile, size) * output_bytes);
    for (int first = 0; first < size; first += in_tile)
        if (!move_tile(calls, size, first, MIN(in_tile, size - first), tile)) return false;
    for (int member = 0; member < size; member++) calls[member]->input_consumed = true;
    return true;
}
