/* Reads and writes a rank's memory in place, with process_vm_readv() and process_vm_writev(). The system may forbid
 * that, and a failure here does not fail the run; memory.h builds on this and has a fallback. */
#pragma once

#include "host/ranks/state.h"

/** Move the bytes of @p count spans of the rank's memory to or from @p ours, where they lie one after another.
 *  @return false, with errno set, if not all could be moved. */
bool rs_rank_transfer(const rs_rank_process *process, const rs_span *spans, size_t count, char *ours, bool writing);

/** Try to read @p sample into @p to. It fails if the sample is NULL or longer than RS_BOUNCE_BYTES. */
bool rs_rank_try_read(const rs_rank_process *process, rs_span sample, void *to);

/** Read @p from into @p count spans of our own memory, at most IOV_MAX, which together are as long.
 *  @return false unless all of it was read. */
bool rs_rank_scatter(const rs_rank_process *process, rs_span from, const rs_span *ours, size_t count);
