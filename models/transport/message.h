/* One message on its transport: a flow over the transport's links, followed by its latency. Every protocol is built on
 * this. The sender owns the struct, which must stay in place until `arrived` has been called. */
#pragma once

#include "models/transport/transport.h"

typedef struct rs_message {
    rs_machine *machine;
    const rs_lane *lane; /* the sender's */
    rs_endpoints ends;
    uint64_t bytes;
    rs_path path;     /* ends at the departure; by the time of `arrived`, at the arrival */
    rs_time patience; /* as in rs_flow */
    void (*arrived)(struct rs_message *message);
    /** The last byte has left, and the path ends at the arrival, which this callback may put off. May be NULL. */
    void (*left)(struct rs_message *message);
    /** If set, the message moves in pieces of one send buffer. This is called before each, and must see that
     *  rs_message_move_piece() is called, then or later. */
    void (*before_piece)(struct rs_message *message);

    uint64_t moved;           /* the bytes of the pieces that have started */
    rs_time latency, staging; /* still to come when the flow ends */
    rs_limit_causes causes;   /* its transport's */
    uint32_t accesses;        /* how many remote accesses it carries; 0 if it is some other message */
} rs_message;

/** Send the message when the clock reaches the end of its path. */
void rs_message_send(rs_message *message);

/** Start the flow of the message's next piece now. */
void rs_message_move_piece(rs_message *message);

/** Count one more message as in flight, and fail the run if they are too many. rs_message_send() does this itself. */
void rs_message_count(rs_machine *machine);

/** How long a control message, such as a request to send or an acknowledgement, takes between @p ends. It has only
 *  latency, and loads no link. */
rs_time rs_control_message_time(rs_machine *machine, rs_endpoints ends);
