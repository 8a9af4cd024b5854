/* A priority queue whose items cannot be moved or removed. Unlike heap.h, it therefore never has to write to them. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct rs_plain_heap_entry {
    uint64_t key;
    void *item;
} rs_plain_heap_entry;

/* A binary heap, counted from 1. All zeros is an empty one; free entries with g_free(). */
typedef struct rs_plain_heap {
    rs_plain_heap_entry *entries;
    size_t count, capacity;
} rs_plain_heap;

static inline void rs_plain_heap_push(rs_plain_heap *heap, void *item, uint64_t key) {
    size_t at = ++heap->count;
    if (heap->count >= heap->capacity) {
        heap->capacity = 2 * heap->count + 64;
        heap->entries = g_renew(rs_plain_heap_entry, heap->entries, heap->capacity);
    }
    rs_plain_heap_entry *entries = heap->entries;
    for (; at > 1 && key < entries[at / 2].key; at /= 2) entries[at] = entries[at / 2];
    entries[at] = (rs_plain_heap_entry){key, item};
}

/** UINT64_MAX if the heap is empty. */
static inline uint64_t rs_plain_heap_least(const rs_plain_heap *heap) {
    return heap->count > 0 ? heap->entries[1].key : UINT64_MAX;
}

static inline void *rs_plain_heap_pop(rs_plain_heap *heap) {
    rs_plain_heap_entry *entries = heap->entries, last = entries[heap->count];
    size_t count = --heap->count, at = 1;
    void *item = entries[1].item;
    for (size_t child = 2; child <= count; at = child, child *= 2) {
        child += child < count && entries[child + 1].key < entries[child].key;
        if (entries[child].key >= last.key) break;
        entries[at] = entries[child];
    }
    entries[at] = last;
    return item;
}
