/* Pairs sends with receives, by MPI's rules: in order of arrival, and never overtaking between two ranks. */
#include "sim/engine_private.h"

static void append(rs_op_list *list, rs_op *op) {
    op->next = NULL;
    *(list->last ? &list->last->next : &list->first) = op;
    list->last = op;
}

static void take_out(rs_op_list *list, rs_op *previous, const rs_op *op) {
    *(previous ? &previous->next : &list->first) = op->next;
    if (list->last == op) list->last = previous;
}

static void unlink_op(rs_op_list *list, const rs_op *op) {
    rs_op *previous = NULL;
    for (rs_op *other = list->first; other != op; other = other->next) previous = other;
    take_out(list, previous, op);
}

static bool accepts(rs_envelope wanted, const rs_op *send) {
    return wanted.context == send->envelope.context && !send->cancelled &&
           (wanted.peer == RS_ANY || wanted.peer == send->lane->rank) &&
           (wanted.tag == RS_ANY || wanted.tag == send->envelope.tag);
}

static rs_op *find_unexpected(const rs_rank *rank, rs_envelope wanted, rs_op **previous) {
    *previous = NULL;
    for (rs_op *send = rank->unexpected.first; send; *previous = send, send = send->next)
        if (accepts(wanted, send)) return send;
    return NULL;
}

/* The receive takes over the hold that matching had on the send. */
static void pair(rs_op *send, rs_op *receive) {
    const rs_engine *engine = send->lane->engine;
    send->claimed = receive->claimed = true;
    send->match = receive;
    receive->match = send;
    RS_PUBLISH(engine, matched, send, receive);
    engine->model.matched(engine->model.self, send, receive);
}

static void answer_probe(rs_op *probe, rs_op *send) {
    probe->match = send;
    rs_path_join(&probe->path, &send->path);
    rs_op_finish(probe);
}

static void envelope_arrives(void *argument) {
    rs_op *send = argument;
    rs_engine *engine = send->lane->engine;
    rs_rank *sender = &engine->ranks[send->lane->rank], *receiver = &engine->ranks[send->envelope.peer];
    unlink_op(&sender->departed, send);
    send->landed = true;
    RS_PUBLISH(engine, landed, send);

    rs_op *previous = NULL;
    for (rs_op *op = receiver->posted.first, *next = NULL; op; op = next) {
        next = op->next;
        if (!accepts(op->envelope, send)) {
            previous = op;
            continue;
        }
        take_out(&receiver->posted, previous, op);
        if (op->kind == RS_OP_RECEIVE) {
            pair(send, op);
            return;
        }
        answer_probe(op, send);
    }
    append(&receiver->unexpected, send);
    rs_poll_interrupt(engine, send->envelope.peer, &send->path);
}

void rs_match_send(rs_op *send) {
    rs_engine *engine = send->lane->engine;
    rs_op_list *departed = &engine->ranks[send->lane->rank].departed;
    rs_op_hold(send);
    rs_time arrival = rs_time_add(engine->queue.now, engine->model.send(engine->model.self, send));
    /* Routes between two ranks can differ from message to message, but their order cannot. */
    for (const rs_op *earlier = departed->first; earlier; earlier = earlier->next)
        if (earlier->envelope.peer == send->envelope.peer) arrival = rs_time_max(arrival, earlier->envelope_arrival);
    send->envelope_arrival = arrival;
    append(departed, send);
    rs_engine_schedule(send->lane, arrival, envelope_arrives, send);
    if (send->cancelled && !send->finished) rs_op_finish(send);
}

void rs_match_receive(rs_op *receive_or_probe) {
    rs_op *op = receive_or_probe, *previous = NULL;
    rs_rank *rank = &op->lane->engine->ranks[op->lane->rank];
    rs_op *send = find_unexpected(rank, op->envelope, &previous);
    if (op->cancelled) {
        rs_op_finish(op);
    } else if (!send) {
        append(&rank->posted, op);
    } else if (op->kind == RS_OP_PROBE) {
        answer_probe(op, send);
    } else {
        take_out(&rank->unexpected, previous, send);
        pair(send, op);
    }
}

/* A cancelled send stays in its queue, since its bytes may still be on their way. */
void rs_op_cancel(rs_op *op) {
    if (op->finished || op->claimed) return;
    if (op->kind == RS_OP_RECEIVE) unlink_op(&op->lane->engine->ranks[op->lane->rank].posted, op);
    op->cancelled = true;
    rs_op_finish(op);
}

void rs_op_claim(rs_op *send, const rs_lane *claimant, uint64_t context) {
    RS_PUBLISH(claimant->engine, claimed, claimant, send, context);
    send->claimed = true;
    send->envelope.context = context;
}

uint64_t rs_match_drop_unreceived(rs_rank *rank) {
    uint64_t count = 0;
    for (rs_op *send = rank->unexpected.first, *next = NULL; send; send = next) {
        next = send->next;
        count += !send->cancelled;
        rs_op_release(send);
    }
    rank->unexpected = (rs_op_list){0};
    return count;
}

rs_op *rs_engine_peek(const rs_engine *engine, int rank, rs_envelope wanted) {
    rs_op *previous = NULL;
    return find_unexpected(&engine->ranks[rank], wanted, &previous);
}
