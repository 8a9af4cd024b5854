/* Memory pools: blocks of one size that are kept for reuse, since malloc is a large part of a short message's cost. A
 * pool belongs to one thread at a time. Like GLib's allocator, it aborts if the system has no memory left. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* All zeros is an empty pool. Every call on one pool must give the same block size. */
typedef struct rs_pool {
    void *spare;           /* the free list; a spare block's first word points to the next */
    char *unused, *end;    /* the part of the newest slab that has not been handed out */
    struct rs_slab *slabs; /* the newest first */
} rs_pool;

/** Allocate zeroed memory that begins on a cache line. A large area takes real memory only where it is written to, and
 *  a very large one lies in huge pages. Free it with rs_pages_free(), giving the same size. */
void *rs_pages_new(size_t bytes);
void rs_pages_free(void *pages, size_t bytes);

/** For rs_pool_take(): add a slab with room for at least one block of @p bytes. */
void rs_pool_grow(rs_pool *pool, size_t bytes);

/** Prefetch the first @p lines cache lines of a block that will be needed soon. */
static inline void rs_prefetch(const void *block, int lines) {
    for (int line = 0; line < lines; line++) __builtin_prefetch((const void *)((uintptr_t)block + 64 * (size_t)line));
}

/** Zero a block of a few cache lines, whose size is a constant. GCC would make a single memset() of that size into a
 *  string instruction, which is slow to start. */
static inline void rs_zero(void *block, size_t bytes) {
#pragma GCC unroll 8
    for (size_t at = 0; at < bytes; at += 64) memset((char *)block + at, 0, MIN(64, bytes - at));
}

/** @return a block whose contents are undefined. */
static inline void *rs_pool_take(rs_pool *pool, size_t bytes) {
    void *block = pool->spare;
    if (block) {
        pool->spare = *(void **)block;
        /* To prefetch from NULL would take a walk through the page tables. */
        if (pool->spare) rs_prefetch(pool->spare, (int)MIN((bytes + 63) / 64, 6));
        return block;
    }
    if ((size_t)(pool->end - pool->unused) < bytes) rs_pool_grow(pool, bytes);
    return (pool->unused += bytes) - bytes;
}

static inline void rs_pool_give(rs_pool *pool, void *block) {
    *(void **)block = pool->spare;
    pool->spare = block;
}

/** Call @p visit for each block that has ever been taken. One that has been given back is as its user left it, except
 *  for its first word, so the user needs a field of its own to tell the two apart. */
void rs_pool_visit(const rs_pool *pool, size_t bytes, void (*visit)(void *block));

/** Free all the blocks, those that were not given back too, and leave the pool empty. */
void rs_pool_clear(rs_pool *pool);
