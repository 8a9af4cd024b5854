#include "sim/queue.h"

#include <glib.h>
#include <string.h>

/* Runs of the first length are sorted by insertion. A bucket of the second looks for an idle array before it grows. */
enum { SHORT_RUN = 16, LARGE_BUCKET = 256 };

static int bucket_of(const rs_queue *queue, rs_time time) {
    return time == queue->now ? 0 : 64 - __builtin_clzll((uint64_t)(time ^ queue->now));
}

static void reserve(rs_events *events, size_t count) {
    if (G_LIKELY(count <= events->capacity)) return;
    events->capacity = MAX(count, 2 * events->capacity + SHORT_RUN);
    events->items = g_renew(rs_event, events->items, events->capacity);
}

static void swap_room(rs_events *a, rs_events *b) {
    rs_event *items = a->items;
    size_t capacity = a->capacity;
    a->items = b->items;
    a->capacity = b->capacity;
    b->items = items;
    b->capacity = capacity;
}

/* Drop what @p to holds, and leave @p from empty. */
static void move_events(rs_events *to, rs_events *from) {
    swap_room(to, from);
    to->count = from->count;
    from->count = 0;
}

/* A large batch of events passes through many buckets. Handing one array on keeps each from growing its own. */
static void borrow_room(rs_queue *queue, rs_events *full) {
    for (rs_events *idle = queue->buckets; idle < queue->buckets + G_N_ELEMENTS(queue->buckets); idle++) {
        if (idle->count > 0 || idle->capacity <= full->capacity) continue;
        memcpy(idle->items, full->items, full->count * sizeof *full->items);
        swap_room(idle, full);
    }
}

G_GNUC_NO_INLINE static void make_room(rs_queue *queue, rs_events *full) {
    if (full->count >= LARGE_BUCKET) borrow_room(queue, full);
    reserve(full, full->count + 1);
}

static inline rs_event *add_to_heap(rs_queue *queue, rs_time time) {
    int index = bucket_of(queue, time);
    rs_events *bucket = &queue->buckets[index];
    if (bucket->count == bucket->capacity) make_room(queue, bucket);
    bucket->is_mixed = bucket->count > 0 && (bucket->is_mixed || time != bucket->earliest);
    if (bucket->count == 0 || time < bucket->earliest) bucket->earliest = time;
    queue->occupied |= UINT64_C(1) << index;
    return &bucket->items[bucket->count++];
}

/* Leave room at both ends of the sorted events. */
G_GNUC_NO_INLINE static void centre_sorted(rs_queue *queue) {
    size_t count = queue->end - queue->first;
    memmove(queue->sorted + RS_MOST_SORTED_EVENTS, queue->sorted + queue->first, count * sizeof(rs_event));
    queue->first = RS_MOST_SORTED_EVENTS;
    queue->end = queue->first + count;
}

/* The last of the sorted events is after @p time. Those on the shorter side of the new place are moved. */
G_GNUC_NO_INLINE static rs_event *insert_sorted(rs_queue *queue, rs_time time) {
    rs_event *first = queue->sorted + queue->first, *end = queue->sorted + queue->end, *later = first;
    size_t step = (size_t)1 << (g_bit_storage((gulong)(end - first)) - 1);
    if (first[step - 1].time <= time) later = end - step;
    while ((step /= 2) > 0) later = later[step - 1].time <= time ? later + step : later;
    if (later - first < end - later) {
        queue->first--;
        memmove(first - 1, first, (size_t)(later - first) * sizeof(rs_event));
        return later - 1;
    }
    queue->end++;
    memmove(later + 1, later, (size_t)(end - later) * sizeof(rs_event));
    return later;
}

static inline rs_event *add_sorted(rs_queue *queue, rs_time time) {
    if (queue->first == 0 || queue->end == G_N_ELEMENTS(queue->sorted)) centre_sorted(queue);
    if (queue->first == queue->end || queue->sorted[queue->end - 1].time <= time) return &queue->sorted[queue->end++];
    if (time < queue->sorted[queue->first].time) return &queue->sorted[--queue->first];
    return insert_sorted(queue, time);
}

static void insertion_sort(rs_event *events, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (events[i - 1].order <= events[i].order) continue;
        rs_event event = events[i];
        size_t at = i;
        for (; at > 0 && events[at - 1].order > event.order; at--) events[at] = events[at - 1];
        events[at] = event;
    }
}

/* Merge two sorted runs that lie side by side. Most rounds are nearly in order, and then this does nothing. */
static void merge(rs_event *events, size_t middle, size_t count, rs_event *spare) {
    if (events[middle - 1].order <= events[middle].order) return;
    memcpy(spare, events, middle * sizeof *events);
    for (size_t left = 0, right = middle, out = 0; left < middle; out++)
        events[out] = right < count && events[right].order < spare[left].order ? events[right++] : spare[left++];
}

G_GNUC_NO_INLINE static void stable_sort(rs_events *events, rs_events *spare) {
    size_t count = events->count;
    for (size_t at = 0; at < count; at += SHORT_RUN) insertion_sort(events->items + at, MIN(SHORT_RUN, count - at));
    reserve(spare, count);
    for (size_t run = SHORT_RUN; run < count; run *= 2)
        for (size_t at = 0; at + run < count; at += 2 * run)
            merge(events->items + at, run, MIN(2 * run, count - at), spare->items);
}

static bool is_in_order(const rs_events *events) {
    for (size_t i = 1; i < events->count; i++)
        if (events->items[i - 1].order > events->items[i].order) return false;
    return true;
}

void rs_queue_clear(rs_queue *queue) {
    for (size_t i = 0; i < G_N_ELEMENTS(queue->buckets); i++) g_free(queue->buckets[i].items);
    g_free(queue->round.items);
    g_free(queue->spare.items);
    *queue = (rs_queue){0};
}

rs_event *rs_queue_add(rs_queue *queue, rs_time time) {
    g_assert(time >= queue->now);
    queue->earliest = queue->count++ > 0 ? MIN(queue->earliest, time) : time;
    bool is_few = queue->occupied <= 1 && queue->end - queue->first < RS_MOST_SORTED_EVENTS;
    return is_few && time > queue->now ? add_sorted(queue, time) : add_to_heap(queue, time);
}

static rs_time earliest_sorted(const rs_queue *queue) {
    return queue->first < queue->end ? queue->sorted[queue->first].time : RS_NEVER;
}

static rs_time find_earliest(const rs_queue *queue) {
    rs_time sorted = earliest_sorted(queue);
    return queue->occupied ? MIN(sorted, queue->buckets[__builtin_ctzll(queue->occupied)].earliest) : sorted;
}

/* Only the bucket that the new time falls in has to be spread out, and it lands in lower ones. */
G_GNUC_NO_INLINE static void advance_heap(rs_queue *queue, rs_time now) {
    int index = bucket_of(queue, now);
    rs_events *bucket = &queue->buckets[index];
    queue->now = now;
    if (index == 0 || bucket->count == 0) return;
    queue->occupied &= ~(UINT64_C(1) << index);
    if (!bucket->is_mixed && bucket->earliest == now) {
        move_events(&queue->buckets[0], bucket);
        queue->buckets[0].earliest = now;
        queue->occupied |= 1;
        return;
    }
    move_events(&queue->spare, bucket);
    for (const rs_event *event = queue->spare.items, *end = event + queue->spare.count; event < end; event++)
        *add_to_heap(queue, event->time) = *event;
}

void rs_queue_advance(rs_queue *queue, rs_time now) {
    if (queue->occupied) advance_heap(queue, now);
    queue->now = now;
}

/* Put the sorted events that are due before the rest of the round. */
static void take_sorted(rs_queue *queue, rs_events *round) {
    const rs_event *first = queue->sorted + queue->first;
    size_t count = 1;
    while (queue->first + count < queue->end && first[count].time == queue->now) count++;
    reserve(round, round->count + count);
    if (round->count > 0) memmove(round->items + count, round->items, round->count * sizeof(rs_event));
    for (size_t i = 0; i < count; i++) round->items[i] = first[i];
    round->count += count;
    queue->first += count;
}

const rs_events *rs_queue_next_round(rs_queue *queue) {
    rs_events *round = &queue->round;
    round->count = 0;
    if (queue->occupied & 1) move_events(round, &queue->buckets[0]);
    queue->occupied &= ~UINT64_C(1);
    if (earliest_sorted(queue) == queue->now) take_sorted(queue, round);
    queue->count -= round->count;
    queue->earliest = find_earliest(queue);
    if (!is_in_order(round)) stable_sort(round, &queue->spare);
    return round;
}
