/* The ranges that the checked instructions remember. They hold for one kernel or for host code, and only until some
 * memory is allocated or freed. */
#include "api/cuda/checks/checks.h"

#include <errno.h>
#include <sched.h>

enum { RECENT_RANGES = 16 };

RS_PER_THREAD bool ranksim_cuda_in_kernel;

/* Any of the program's threads may run checked host code, at any time. */
static atomic_flag busy = ATOMIC_FLAG_INIT;
static rs_address_site *filled;
static const rs_grid *_Atomic filled_for; /* NULL stands for host code */

/* Those that the running kernel has reached through pointers. An instruction may go round several of them. */
static rs_address_range recent[RECENT_RANGES];
static size_t recent_count;

static bool try_lock(void) {
    return !atomic_flag_test_and_set_explicit(&busy, memory_order_acquire);
}

static void lock(void) {
    while (!try_lock()) sched_yield();
}

static void unlock(void) {
    atomic_flag_clear_explicit(&busy, memory_order_release);
}

static void clear(void) {
    for (; filled; filled = filled->next) filled->start = filled->end = 0;
    filled_for = NULL;
    recent_count = 0;
}

void rs_begin_memory_change(void) {
    lock();
}

void rs_end_memory_change(void) {
    clear();
    unlock();
}

/* A forked child may have inherited the lock from a thread that it does not have, so this does not wait for ever. */
void ranksim_cuda_clear_sites(void) {
    enum { MOST_TRIES = 100000 };
    for (int tries = 0; tries < MOST_TRIES && !try_lock(); tries++) sched_yield();
    rs_end_memory_change();
}

void rs_check_for(const rs_grid *grid) {
    ranksim_cuda_in_kernel = grid != NULL;
    if (!grid || grid == filled_for) return;
    ranksim_cuda_clear_sites();
    filled_for = grid;
}

static void fill(rs_address_site *site, rs_address_range range) {
    if (site->end == 0) {
        site->next = filled;
        filled = site;
    }
    site->start = range.start;
    site->end = range.end;
}

/* Host code never waits for the lock, since it may be a signal handler that has interrupted the holder. */
static void check_host_access(rs_address_site *site, uintptr_t address) {
    if (!try_lock()) return;
    rs_address_range range = rs_host_range_at(address);
    if (site && range.end > 0) {
        fill(site, range);
        filled_for = NULL;
    }
    unlock();
    if (range.end == 0) rs_host_fault(address);
}

static rs_address_range range_for_kernel(rs_checked_access access) {
    bool is_plain = !(access.flags & RS_SITE_IS_NAMED) && !rs_is_misaligned(access);
    for (size_t i = 0; is_plain && i < recent_count && i < RECENT_RANGES; i++)
        if (rs_range_holds(recent[i], access.address)) return recent[i];
    int error = errno;
    rs_address_range range = rs_check_kernel_access(access);
    errno = error;
    if (is_plain && range.end > 0) recent[recent_count++ % RECENT_RANGES] = range;
    return range;
}

/* Only the assembly in entry.c calls this. The lock guards the list, which changes only for a site that is empty. */
__attribute__((used)) void rs_check_site(uintptr_t address, uintptr_t site_and_flags) {
    rs_address_site *site = (rs_address_site *)(site_and_flags & ~(uintptr_t)RS_SITE_FLAGS);
    if (!ranksim_cuda_in_kernel) {
        check_host_access(site, address);
        return;
    }
    rs_checked_access access = {.address = address,
                                .flags = site_and_flags & RS_SITE_FLAGS,
                                .previous = {.start = site->start, .end = site->end}};
    rs_address_range range = range_for_kernel(access);
    if (range.end == 0) return;
    if (access.previous.end > 0) {
        site->start = range.start;
        site->end = range.end;
        return;
    }
    lock();
    fill(site, range);
    unlock();
}

void rs_check_span(const void *start, size_t bytes, unsigned flags) {
    if (bytes == 0) return;
    if (!ranksim_cuda_in_kernel) {
        check_host_access(NULL, (uintptr_t)start);
        return;
    }
    rs_checked_access access = {.address = (uintptr_t)start, .flags = flags};
    access.previous = range_for_kernel(access);
    if (access.previous.end == 0 || bytes <= access.previous.end - access.address) return;
    uintptr_t last = access.address + bytes - 1;
    access.address = access.previous.end;
    if (rs_range_holds(rs_check_kernel_access(access), last)) return;
    access.address = last;
    rs_check_kernel_access(access);
}
