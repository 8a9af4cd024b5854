/* A __shared__ or __device__ variable is an ordinary static one, with one address. The block or the GPU that is at work
 * has its values there, and those of the others are put aside; which seldom happens, since most blocks run to their
 * ends and most ranks use one GPU. */
#include "api/cuda/runtime.h"

#include <stdlib.h>
#include <string.h>

typedef struct variable {
    rs_span span;
    char **images; /* of a GPU's variable, by device, and last what it begins as; NULL stands for zeros */
} variable;

typedef struct variables {
    variable *items;
    size_t count, bytes;
} variables;

alignas(1024) char ranksim_cuda_dynamic_shared[RS_MOST_SHARED_BYTES];

static variables of_blocks, of_gpus;
static rs_shared_copy *block_in_place;
static int device_in_place = -1;

static char *image_of(rs_span span) {
    const char *data = span.address;
    if (span.bytes == 0 || (data[0] == 0 && memcmp(data, data + 1, span.bytes - 1) == 0)) return NULL;
    return memcpy(rs_insist(malloc(span.bytes)), data, span.bytes);
}

/* A variable in a header is announced by every file that includes it. */
void ranksim_cuda_add_variable(const volatile void *address, size_t bytes, int of_block) {
    variables *list = of_block ? &of_blocks : &of_gpus;
    variable added = {{(void *)address, bytes}, NULL};
    if (!of_block && rs_variable_at(added.span.address).bytes > 0) return;
    if (!of_block) {
        added.images = rs_insist(calloc(RS_MOST_GPUS + 1, sizeof *added.images));
        added.images[RS_MOST_GPUS] = image_of(added.span);
    }
    list->items = rs_insist(reallocarray(list->items, list->count + 1, sizeof added));
    list->items[list->count++] = added;
    list->bytes += bytes;
}

rs_span rs_variable_at(const void *address) {
    for (const variable *each = of_gpus.items; each < of_gpus.items + of_gpus.count; each++)
        if ((uintptr_t)address - (uintptr_t)each->span.address < each->span.bytes) return each->span;
    return (rs_span){0};
}

void rs_use_variables_of(int device) {
    static bool has_been_in_place[RS_MOST_GPUS];
    if (device == device_in_place) return;
    for (variable *each = of_gpus.items; device_in_place >= 0 && each < of_gpus.items + of_gpus.count; each++) {
        free(each->images[device_in_place]);
        each->images[device_in_place] = image_of(each->span);
        const char *image = each->images[has_been_in_place[device] ? device : RS_MOST_GPUS];
        if (image)
            memcpy(each->span.address, image, each->span.bytes);
        else if (each->images[device_in_place])
            memset(each->span.address, 0, each->span.bytes);
    }
    has_been_in_place[device_in_place = device] = true;
}

static void move_shared(const rs_shared_copy *block, bool saving) {
    char *saved = block->saved;
    for (size_t i = 0; i <= block->variables; i++) {
        rs_span span = i < block->variables ? of_blocks.items[i].span
                                            : (rs_span){ranksim_cuda_dynamic_shared, block->dynamic_bytes};
        memcpy(saving ? saved : span.address, saving ? span.address : saved, span.bytes);
        saved += span.bytes;
    }
}

void rs_use_shared_memory(rs_shared_copy *block) {
    rs_shared_copy *before = block_in_place;
    if (before == block) return;
    if (before) {
        before->variables = of_blocks.count;
        before->saved = rs_insist(realloc(before->saved, of_blocks.bytes + before->dynamic_bytes + 1));
        move_shared(before, true);
    }
    if (block->saved) move_shared(block, false);
    block_in_place = block;
}

void rs_release_shared_memory(rs_shared_copy *block) {
    if (block_in_place == block) block_in_place = NULL;
    free(block->saved);
    block->saved = NULL;
}
