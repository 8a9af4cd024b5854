/* The rank's end of its channel (api/protocol/protocol.h): it appends records to the buffer, parks, and takes in the
 * replies. It knows nothing of what requests mean. One thread uses it at a time; see call.h. */
#pragma once

#include "api/protocol/protocol.h"

#pragma GCC visibility push(default)

/** Whether the channel is open. It is not before the first library starts, after the last ends, or in a
 *  forked child. */
bool rs_client_is_running(void);

/** How often the rank has parked. While that stays the same, the host has not touched its memory. */
uint32_t rs_client_answer_count(void);

#pragma GCC visibility pop

/** All the functions below need the channel to be open. The process must have claimed it. */
void rs_channel_open(void);
void rs_channel_close(void);

/** Append to the payload of the next request. Like rs_channel_post(), this flushes whenever the buffer is full. */
void rs_channel_add_data(const void *data, uint64_t bytes);

/** Append @p request just as it is, and let the host see all that has been appended. */
void rs_channel_post(const rs_request *request);

/** Park until the host has read the buffer, and the rank's stdout and stderr. */
void rs_channel_flush(void);

/** Wait a little for the answer, as the rank would before it slept, but stop if @p has_come says yes of @p awaited.
 *  @return whether it has said so. */
bool rs_channel_linger(bool (*has_come)(const void *awaited), const void *awaited);

typedef void rs_completion_handler(const rs_completion *completion);

/** Park until the host answers. Replies with data are copied to their places, and completions go to @p on_completion.
 *  @return the answer, which is never RS_ANSWER_MORE and is valid until the next request. */
const rs_answer *rs_channel_await_answer(rs_completion_handler *on_completion);
