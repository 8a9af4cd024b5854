#include "host/ranks/direct_access.h"

#include <limits.h>
#include <sys/uio.h>

G_STATIC_ASSERT(sizeof(rs_span) == sizeof(struct iovec));

bool rs_rank_transfer(const rs_rank_process *process, const rs_span *spans, size_t count, char *ours, bool writing) {
    rs_span rest = {0}; /* what is left of a span that was moved only in part, as one of over 2 GiB is */
    while (count > 0 || rest.bytes > 0) {
        const rs_span *batch = rest.bytes > 0 ? &rest : spans;
        size_t length = rest.bytes > 0 ? 1 : MIN(count, IOV_MAX), bytes = 0;
        for (size_t i = 0; i < length; i++) bytes += batch[i].bytes;
        ssize_t moved = (writing ? process_vm_writev : process_vm_readv)(process->pid, &(struct iovec){ours, bytes}, 1,
                                                                         (const struct iovec *)batch, length, 0);
        if (moved < 0 || (moved == 0 && bytes > 0)) return false;
        ours += moved;
        for (uint64_t left = (uint64_t)moved; left > 0 || (count > 0 && rest.bytes + spans->bytes == 0);) {
            if (rest.bytes == 0) rest = (count--, *spans++);
            uint64_t passed = MIN(left, rest.bytes);
            rest = (rs_span){(char *)rest.address + passed, rest.bytes - passed};
            left -= passed;
        }
    }
    return true;
}

bool rs_rank_try_read(const rs_rank_process *process, rs_span sample, void *to) {
    return sample.address && sample.bytes <= RS_BOUNCE_BYTES && rs_rank_transfer(process, &sample, 1, to, false);
}

bool rs_rank_scatter(const rs_rank_process *process, rs_span from, const rs_span *ours, size_t count) {
    return process_vm_readv(process->pid, (const struct iovec *)ours, count, (const struct iovec *)&from, 1, 0) ==
           (ssize_t)from.bytes;
}
