/* Blocks of one size that are kept for reuse, since malloc is a large part of a short message's cost. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* All zeros is an empty pool. */
typedef struct rs_pool {
    void *spare; /* each begins with the next */
    char *unused, *end;
    struct rs_slab *slabs;
} rs_pool;

/** Zeros, which take real memory only once they are written to, and lie in huge pages if they are many. */
void *rs_pages_new(size_t bytes);
void rs_pages_free(void *pages, size_t bytes);

/** Have the next @p bytes that malloc hands out lie in huge pages, and stay with us when they are freed. */
void rs_expect_allocations(size_t bytes);

void rs_pool_grow(rs_pool *pool, size_t bytes);

/** Ask for the start of a block that will be needed soon. */
static inline void rs_prefetch(const void *block, int lines) {
    for (int line = 0; line < lines; line++) __builtin_prefetch((const void *)((uintptr_t)block + 64 * (size_t)line));
}

static inline void *rs_pool_take(rs_pool *pool, size_t bytes) {
    void *block = pool->spare;
    if (block) {
        pool->spare = *(void **)block;
        rs_prefetch(pool->spare, (int)MIN((bytes + 63) / 64, 6));
        return block;
    }
    if ((size_t)(pool->end - pool->unused) < bytes) rs_pool_grow(pool, bytes);
    return (pool->unused += bytes) - bytes;
}

static inline void rs_pool_give(rs_pool *pool, void *block) {
    *(void **)block = pool->spare;
    pool->spare = block;
}

/** This frees the blocks that were not given back, too. */
void rs_pool_clear(rs_pool *pool);
