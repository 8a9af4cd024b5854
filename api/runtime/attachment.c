#include "api/runtime/attachment.h"

#include "api/runtime/system.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static rs_channel_attachment attachment;
static bool has_searched;

static void attach(void) {
    char *text = getenv(RS_CHANNEL_VARIABLE);
    if (!text) return;
    long protocol = strtol(text, &text, 10), rank = strtol(text, &text, 10);
    if (protocol != RS_PROTOCOL_VERSION) {
        fputs("ranksim: this program loaded the libraries of another ranksim version; rebuild it with `ranksim cc`\n",
              stderr);
        _exit(EXIT_FAILURE);
    }
    attachment.memory = (int)strtol(text, &text, 10);
    attachment.output = (int)strtol(text, &text, 10);
    attachment.errors = (int)strtol(text, &text, 10);
    /* The variable may have outlived the descriptor. */
    if (RS_KERNEL(SYS_fcntl, attachment.memory, F_GET_SEALS) < 0) return;
    void *mapped =
        mmap(NULL, RS_CHANNEL_STRIDE, PROT_READ | PROT_WRITE, MAP_SHARED, attachment.memory, rank * RS_CHANNEL_STRIDE);
    if (mapped == MAP_FAILED) return;
    attachment.channel = mapped;
    attachment.record = attachment.channel->record;
}

/* Another library's constructor may want the time before ours has run, and even before libc has found
 * the environment. */
const rs_channel_attachment *rs_attached(void) {
    if (has_searched || !environ) return &attachment;
    has_searched = true;
    attach();
    return &attachment;
}

void rs_reread_record(void) {
    attachment.record = attachment.channel->record;
}

/* Line buffering is set before main(), so that even the first lines of output are in their place in simulated time. */
__attribute__((constructor)) static void write_by_lines(void) {
    if (rs_attached()->channel) setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
}

/* A rank that cannot map them only misses the short cut. */
static void map_mailboxes(void) {
    int ranks = attachment.record.ranks;
    if (rs_mailbox_bytes(ranks) == 0) return;
    void *mapped = mmap(NULL, rs_mailbox_bytes(ranks), PROT_READ | PROT_WRITE, MAP_SHARED, attachment.memory,
                        (off_t)ranks * RS_CHANNEL_STRIDE);
    if (mapped != MAP_FAILED) attachment.mailboxes = mapped;
}

bool rs_claim_channel(void) {
    if (!atomic_compare_exchange_strong(&attachment.channel->pid, &(int){0}, rs_real_pid())) return false;
    const int descriptors[] = {attachment.memory, attachment.output, attachment.errors, attachment.record.name_lock};
    for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++)
        RS_KERNEL(SYS_fcntl, descriptors[i], F_SETFD, FD_CLOEXEC);
    map_mailboxes();
    unsetenv(RS_CHANNEL_VARIABLE);
    return true;
}

const rs_rank_record *rs_client_record(void) {
    return rs_attached()->channel ? &rs_attached()->record : NULL;
}
