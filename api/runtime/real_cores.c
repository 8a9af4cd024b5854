#include "api/runtime/real_cores.h"

#include "api/runtime/attachment.h"
#include "api/runtime/system.h"

#include <sched.h>
#include <sys/syscall.h>

/* A rank moves after so many waits on its peer's core. That number doubles whenever a move has not paid. */
enum { LEAST_PATIENCE = 16, MOST_PATIENCE = 1 << 16, WAITS_THAT_PAY = 64 };

static bool has_core_for_each;
static int patience = LEAST_PATIENCE, waits_together;
static uint64_t waits_apart; /* since the last move */

static bool find_allowed(cpu_set_t *allowed) {
    CPU_ZERO(allowed);
    return RS_KERNEL(SYS_sched_getaffinity, 0, sizeof *allowed, (long)allowed) > 0;
}

void rs_real_cores_open(void) {
    const rs_rank_record *record = rs_client_record();
    cpu_set_t allowed;
    has_core_for_each = record->spin && find_allowed(&allowed) && CPU_COUNT(&allowed) >= record->ranks;
}

/* The rank is not pinned: its mask is narrowed only for as long as the move takes. */
static void leave(int cpu) {
    cpu_set_t allowed;
    if (!find_allowed(&allowed)) return;
    cpu_set_t others = allowed;
    CPU_CLR(cpu, &others);
    RS_KERNEL(SYS_sched_setaffinity, 0, sizeof others, (long)&others);
    RS_KERNEL(SYS_sched_setaffinity, 0, sizeof allowed, (long)&allowed);
}

bool rs_keep_apart(int peer, int peer_cpu) {
    if (!has_core_for_each) return false;
    if (peer_cpu != rs_real_cpu()) {
        waits_together = 0;
        waits_apart++;
        return true;
    }
    if (peer >= rs_client_record()->rank || ++waits_together < patience) return false;
    if (waits_apart >= WAITS_THAT_PAY)
        patience = LEAST_PATIENCE;
    else if (patience < MOST_PATIENCE)
        patience *= 2;
    waits_apart = waits_together = 0;
    leave(peer_cpu);
    return false;
}
