/* An eager message leaves at once, and its send is over at once. A rendezvous announces the message, waits for the
 * receiver to ask for it, and ends at both sides when it has arrived. */
#include "models/point_to_point.h"

#include "models/connection.h"

typedef struct transfer {
    union { /* first, so that a message leads back here */
        rs_message message;
        rs_queued_message queued;
    };
    rs_op *op;
    rs_time notice_time;
    bool rendezvous, arrived;
} transfer;

static void finish_with(rs_op *op, const rs_message *message) {
    rs_path_join(&op->path, &message->path);
    rs_op_finish(op);
}

static void deliver(transfer *self) {
    rs_op *send = self->op, *receive = send->match;
    if (self->rendezvous) {
        finish_with(send, &self->message);
    } else if (send->synchronous) { /* it waits for an acknowledgement */
        send->path = self->message.path;
        rs_path_join(&send->path, &receive->path);
        rs_path_reach(&send->path, RS_CAUSE_LATENCY, rs_engine_now(send->lane->engine));
        rs_path_spend(&send->path, RS_CAUSE_LATENCY, self->notice_time);
        rs_op_finish_on_time(send);
    }
    finish_with(receive, &self->message);
}

static void message_arrived(rs_message *message) {
    transfer *self = (transfer *)message;
    self->arrived = true;
    if (self->op->kind == RS_OP_PUT)
        finish_with(self->op, message);
    else if (self->op->match)
        deliver(self);
}

static transfer *new_transfer(rs_machine *machine, rs_op *op) {
    transfer *self = rs_op_add_model_data(op, sizeof *self);
    *self = (transfer){
        .message = {.machine = machine,
                    .lane = op->lane,
                    .ends = {op->lane->rank, op->envelope.peer, op->memory, op->peer_memory, op->api, 2 * op->bytes},
                    .bytes = op->bytes,
                    .path = op->path,
                    .arrived = message_arrived},
        .op = op};
    self->message.path.last_op = rs_op_name(op);
    return self;
}

rs_time rs_model_send(void *machine, rs_op *send) {
    transfer *self = new_transfer(machine, send);
    self->rendezvous = rs_needs_rendezvous(machine, self->message.ends, send->bytes);
    self->notice_time = rs_notice_time(machine, self->message.ends);
    if (self->rendezvous) {
        rs_path_spend(&self->message.path, RS_CAUSE_LATENCY, self->notice_time);
    } else {
        rs_message_send_in_turn(&self->queued);
        if (!send->synchronous) rs_op_finish(send);
    }
    return self->notice_time;
}

void rs_model_matched(void *machine G_GNUC_UNUSED, rs_op *send, rs_op *receive) {
    transfer *self = send->model_data;
    if (self->rendezvous) {
        self->message.ends.to_memory = receive->memory;
        rs_message_fetch(&self->message, &receive->path);
    } else if (self->arrived) {
        deliver(self);
    }
}

void rs_model_put(void *machine, rs_op *put) {
    rs_message_send(&new_transfer(machine, put)->message);
}
