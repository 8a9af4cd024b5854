/* The shortcut for a large all-to-all that sends every block at once: it becomes one flow.
 *
 * Its p^2 messages would each change the rates of many others. But they end when the busiest link has carried its
 * share, and that is a sum over the messages. Members that have the same node, socket, NIC and GPU use the same
 * transports, so they form an equivalence class and one stands for the rest. If some members are late, the others could
 * get ahead; the back end then falls back on the executor's messages.
 *
 * With --rough, an all-to-all that sends in rounds is taken for such a flow too, late members or not. It then lasts at
 * least until the average member has gone through its rounds. */
#pragma once

#include "models/collectives/backend.h"

/** Whether the shortcut applies to the collective that @p first is the first member to enter. */
bool rs_is_bulk(const rs_machine *machine, const rs_op *first, const rs_algorithm *algorithm);

rs_collective_backend *rs_bulk_new(rs_machine *machine, const rs_op *first, const rs_algorithm *algorithm);
