/* The rank's use of the mailboxes (api/protocol/mailbox.h). It numbers the MPI messages that it sends, and counts those
 * that it has received. So it can tell which message the engine will match with a receive. */
#pragma once

#include "api/protocol/answer.h"
#include "api/protocol/mailbox.h"

#pragma GCC visibility push(default)

/** Give @p send, whose buffers have been attached, its sequence number. If it @p is_final, which means that it cannot
 *  be cancelled, a copy of a short message is left for the receiver. Every send of MPI's must come through here. */
void rs_mailbox_send(rs_request *send, bool is_final);

/** A matched probe is about to be made. It may claim a message out of turn, so the mailboxes are of no further use. */
void rs_mailbox_forgo(void);

#pragma GCC visibility pop

/** Count the message that @p completion reports, if it reports one. */
void rs_mailbox_count(const rs_completion *completion);

/** Whether the rank knows which is the oldest message from @p sender that it has not received. */
bool rs_mailbox_is_in_order(int sender);

/** Whether that message has been put in the mailbox. */
bool rs_mailbox_has_next(int sender);

/** The real core on which @p sender was last seen. It is only a hint. */
int rs_mailbox_sender_cpu(int sender);

/** Copy that message to @p message, and describe it in @p completion.
 *  @return false unless it is intact, and @p receive accepts it and has room for it. */
bool rs_mailbox_read(const rs_request *receive, rs_mailbox_message *message, rs_completion *completion);
