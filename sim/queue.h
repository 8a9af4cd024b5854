/* The event queue. It hands out events a round at a time: all that are due at the present instant, sorted by their
 * order and then by when they were pushed. What is pushed meanwhile for the same instant makes the next round. */
#pragma once

#include "sim/time.h"

#include <stdbool.h>
#include <stddef.h>

typedef void rs_event_fn(void *argument);

typedef struct rs_event {
    rs_time time;
    uint64_t order;
    rs_event_fn *run;
    void *argument;
} rs_event;

typedef struct rs_events {
    rs_event *items;
    size_t count, capacity;
    rs_time earliest;
    bool is_mixed; /* not all are at that time */
} rs_events;

enum { RS_MOST_SORTED_EVENTS = 256 };

/* A few events are quickest in one sorted array. Once that is full, later events go into a radix heap until the heap is
 * empty again. Its bucket b holds the events whose time first differs from now in bit b - 1. It only ever appends to
 * arrays, which is what keeps a million simultaneous events cheap. An event for now always goes into bucket 0. So all
 * the sorted events are older than any of the same time in the heap. All zeros is an empty queue at time 0. */
typedef struct rs_queue {
    rs_time now;
    size_t count;      /* pushed and not yet handed out */
    rs_time earliest;  /* of those, if there are any */
    uint64_t occupied; /* a bit for each bucket that holds events */
    size_t first, end; /* the part of `sorted` that is in use, in order of time and then of pushing */
    rs_events round, spare, buckets[64];
    rs_event sorted[3 * RS_MOST_SORTED_EVENTS];
} rs_queue;

/** Free the queue's arrays, dropping any events, and leave it empty at time 0. */
void rs_queue_clear(rs_queue *queue);

/** Add an event at @p time, which must not be before the queue's. The caller fills it in before any other call. */
rs_event *rs_queue_add(rs_queue *queue, rs_time time);

static inline void rs_queue_push(rs_queue *queue, rs_event event) {
    *rs_queue_add(queue, event.time) = event;
}

/** @return RS_NEVER if the queue is empty. */
static inline rs_time rs_queue_earliest(const rs_queue *queue) {
    return queue->count > 0 ? queue->earliest : RS_NEVER;
}

/** Move the clock to @p now, which must not pass the earliest event. */
void rs_queue_advance(rs_queue *queue, rs_time now);

/** Whether any event is due now. */
static inline bool rs_queue_has_round(const rs_queue *queue) {
    return queue->count > 0 && queue->earliest == queue->now;
}

/** Take the next round of the present instant; it is empty when the instant is over, and lasts until the next call. */
const rs_events *rs_queue_next_round(rs_queue *queue);
