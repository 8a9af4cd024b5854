#include "host/ranks/prefetch.h"

/* The state of fewer ranks than this stays in the cache. */
enum { FEWEST_RANKS = 64, CACHE_LINE = 64 };

static void prefetch_bytes(const void *start, size_t bytes) {
    rs_prefetch(start, (int)(bytes / CACHE_LINE) + 1);
}

/* A rank's state says where its next request is, so the state is fetched one turn before the request. */
void rs_host_prefetch_after(rs_host *host, int rank) {
    bool is_in_order = rank == host->last_served + 1;
    host->last_served = rank;
    if (!is_in_order || host->ranks < FEWEST_RANKS || rank + 2 >= host->ranks) return;
    prefetch_bytes(&host->processes[rank + 2], offsetof(rs_rank_process, record.gpus));
    const rs_rank_process *next = &host->processes[rank + 1];
    prefetch_bytes(&next->channel->posted, 0);
    prefetch_bytes(next->channel->buffer + next->consumed, 2 * sizeof(rs_request));
    prefetch_bytes(next->mpi_operations.items, 0);
}
