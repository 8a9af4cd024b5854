#include "models/transport/point_to_point.h"

#include "models/transport/progress.h"
#include "models/transport/rendezvous.h"
#include "models/transport/shared_memory.h"
#include "sim/in_call.h"

typedef struct transfer {
    union { /* first, so that a message leads back here */
        rs_message message;
        rs_queued_message queued;
        rs_rendezvous rendezvous;
    };
    rs_op *op;
    rs_time control_message_time;
    bool is_rendezvous, arrived;
} transfer;

G_STATIC_ASSERT(sizeof(transfer) <= RS_MOST_MODEL_DATA);

static void finish_with(rs_op *op, const rs_message *message) {
    rs_path_join(&op->path, &message->path);
    rs_op_finish(op);
}

static void acknowledge(transfer *self) {
    rs_op *send = self->op;
    rs_path_reach(&send->path, RS_CAUSE_LATENCY, rs_engine_now(send->lane->engine));
    rs_path_spend(&send->path, RS_CAUSE_LATENCY, self->control_message_time);
    rs_op_finish_on_time(send);
}

static bool acknowledge_in_call(void *argument) {
    transfer *self = argument;
    rs_op *send = self->op;
    if (rs_path_enter_call(&send->path, self->message.machine, self->message.ends.to))
        send->stalled_until = send->path.end;
    acknowledge(self);
    return true;
}

/* A synchronous send is acknowledged once the receiver's library has seen the message, which may need a call. */
static void acknowledge_when_noticed(transfer *self, const rs_op *receive) {
    rs_engine *engine = receive->lane->engine;
    rs_endpoints ends = self->message.ends;
    self->op->path = self->message.path;
    rs_path_join(&self->op->path, &receive->path);
    if (rs_needs_calls(self->message.machine, receive, !rs_is_between_nodes(self->message.machine, ends)) &&
        rs_last_time_in_call(engine, ends.to) < self->message.path.end)
        rs_defer_until_call(engine, ends.to, acknowledge_in_call, self);
    else
        acknowledge(self);
}

/* The data has arrived, and its receive has been posted. */
static void deliver(transfer *self) {
    rs_op *send = self->op, *receive = send->match;
    if (self->is_rendezvous) {
        rs_rendezvous_end(&self->rendezvous);
        send->stalled_until = self->rendezvous.stalled_until;
        finish_with(send, &self->message);
    } else {
        rs_message_consume(&self->queued);
        if (send->spec.synchronous) acknowledge_when_noticed(self, receive);
    }
    finish_with(receive, &self->message);
}

static void message_arrived(rs_message *message) {
    transfer *self = (transfer *)message;
    self->arrived = true;
    if (self->op->spec.kind == RS_OP_COPY)
        finish_with(self->op, message);
    else if (self->op->match)
        deliver(self);
}

static transfer *new_transfer(rs_machine *machine, rs_op *op) {
    transfer *self = rs_op_add_model_data(op, sizeof *self);
    rs_zero(self, sizeof *self);
    self->op = op;
    self->message.machine = machine;
    self->message.lane = op->lane;
    self->message.ends = (rs_endpoints){.from = op->lane->rank,
                                        .to = op->spec.envelope.peer,
                                        .from_memory = op->spec.memory,
                                        .to_memory = op->spec.peer_memory,
                                        .api = op->spec.api,
                                        .communicator_size = (int)op->spec.communicator_size,
                                        .working_set = 2 * op->spec.bytes};
    self->message.bytes = op->spec.bytes;
    self->message.arrived = message_arrived;
    self->message.path = op->path;
    self->message.path.last_op = rs_op_name(op);
    return self;
}

/* A send that was cancelled meanwhile has ended already. */
static void message_admitted(rs_message *message) {
    rs_op *send = ((transfer *)message)->op;
    if (!send->spec.synchronous && !send->finished) finish_with(send, message);
}

rs_time rs_model_send(void *machine, rs_op *send) {
    transfer *self = new_transfer(machine, send);
    self->is_rendezvous = rs_needs_rendezvous(machine, self->message.ends, send->spec.bytes);
    self->control_message_time = rs_control_message_time(machine, self->message.ends);
    rs_path_spend(&self->message.path, RS_CAUSE_LATENCY, rs_poll_delay(machine, self->message.ends));
    if (self->is_rendezvous)
        rs_path_spend(&self->message.path, RS_CAUSE_LATENCY, self->control_message_time);
    else if (rs_message_offer(&self->queued, send, message_admitted) && !send->spec.synchronous)
        rs_op_finish(send);
    return self->control_message_time;
}

/* A library that runs on GPUs spreads its transfers over channels, so they do not queue behind each other. */
void rs_model_matched(void *machine, rs_op *send, rs_op *receive) {
    transfer *self = send->model_data;
    if (self->is_rendezvous) {
        self->message.ends.to_memory = receive->spec.memory;
        self->rendezvous.is_ordered = !((const rs_machine *)machine)->costs[send->spec.api].on_gpus;
        rs_rendezvous_fetch(&self->rendezvous, send, receive, &receive->path);
    } else if (self->arrived) {
        deliver(self);
    }
}

void rs_model_copy(void *machine, rs_op *copy) {
    rs_message_send(&new_transfer(machine, copy)->message);
}
