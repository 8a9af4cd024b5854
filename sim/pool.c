#include "sim/pool.h"

#include <stdalign.h>
#include <sys/mman.h>

enum { FIRST_SLAB = 16 << 10, LARGEST_SLAB = 16 << 20, WORTH_HUGE_PAGES = 4 << 20 };

typedef struct rs_slab {
    struct rs_slab *older;
    size_t bytes;
    alignas(64) char blocks[];
} slab;

void *rs_pages_new(size_t bytes) {
    void *pages = mmap(NULL, MAX(bytes, 1), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) g_error("there is no memory for %zu more bytes", bytes);
    if (bytes >= WORTH_HUGE_PAGES) madvise(pages, bytes, MADV_HUGEPAGE);
    return pages;
}

void rs_pages_free(void *pages, size_t bytes) {
    munmap(pages, MAX(bytes, 1));
}

void rs_pool_grow(rs_pool *pool, size_t bytes) {
    size_t size = MAX(pool->slabs ? MIN(2 * pool->slabs->bytes, LARGEST_SLAB) : FIRST_SLAB, sizeof(slab) + bytes);
    slab *added = rs_pages_new(size);
    *added = (slab){.older = pool->slabs, .bytes = size};
    *pool = (rs_pool){pool->spare, added->blocks, (char *)added + size, added};
}

void rs_pool_clear(rs_pool *pool) {
    for (slab *each = pool->slabs, *older = NULL; each; each = older) {
        older = each->older;
        rs_pages_free(each, each->bytes);
    }
    *pool = (rs_pool){0};
}
