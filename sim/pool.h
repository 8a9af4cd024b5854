/* Blocks of one size that are kept for reuse, since malloc is a large part of a short message's cost. */
#pragma once

#include <glib.h>

/* All zeros is an empty pool. */
typedef struct rs_pool {
    struct rs_pool *next;
} rs_pool;

static inline void *rs_pool_take(rs_pool *pool, size_t bytes) {
    rs_pool *block = pool->next;
    if (!block) return g_malloc(bytes);
    pool->next = block->next;
    return block;
}

static inline void rs_pool_give(rs_pool *pool, void *block) {
    *(rs_pool *)block = *pool;
    pool->next = block;
}

static inline void rs_pool_clear(rs_pool *pool) {
    while (pool->next) g_free(rs_pool_take(pool, 0));
}
