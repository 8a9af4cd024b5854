#include "api/runtime/completions.h"

#include "api/runtime/failure.h"
#include "api/runtime/mailbox.h"

#include <stdlib.h>

static rs_completion *queue;
static size_t first, end, capacity;

void rs_client_keep_completion(const rs_completion *completion) {
    if (end == capacity) {
        capacity = 2 * capacity + 16;
        queue = rs_allocated_or_abort(reallocarray(queue, capacity, sizeof *queue));
    }
    rs_mailbox_count(completion);
    queue[end++] = *completion;
}

bool rs_client_next_completion(rs_completion *completion) {
    if (first == end) {
        first = end = 0;
        return false;
    }
    *completion = queue[first++];
    return true;
}
