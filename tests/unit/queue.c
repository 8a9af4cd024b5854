/* The event queue: the order in which it hands out events, and what makes a round. */
#include "tests/unit/support.h"

TEST(events_come_by_time_then_order_then_as_pushed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    rs_queue queue = {0};
    gsize pushed = 0, seen = 0;
    for (int instant = 0; instant < 2000 || queue.count > 0; instant++) {
        for (int i = instant < 2000 ? g_rand_int_range(random, 1, 100) : 0; i > 0; i--) {
            rs_time ahead = (rs_time)g_rand_int_range(random, 0, 4) << g_rand_int_range(random, 0, 5) * 10;
            rs_queue_push(&queue, (rs_event){.time = queue.now + ahead,
                                             .order = g_rand_int(random) % 9,
                                             .run = NULL,
                                             .argument = GSIZE_TO_POINTER(++pushed)});
        }
        rs_time earliest = rs_queue_earliest(&queue);
        assert_true(earliest >= queue.now);
        rs_queue_advance(&queue, queue.now + (earliest - queue.now) / 2); /* as when a flow ends first */
        rs_queue_advance(&queue, earliest);
        const rs_events *round = rs_queue_next_round(&queue);
        assert_true(round->count > 0 && rs_queue_earliest(&queue) > earliest);
        for (const rs_event *event = round->items; event < round->items + round->count; event++, seen++) {
            assert_int_equal(event->time, earliest);
            if (event == round->items) continue;
            assert_true(event[-1].order < event->order ||
                        (event[-1].order == event->order && event[-1].argument < event->argument));
        }
    }
    assert_int_equal(seen, pushed);
    rs_queue_clear(&queue);
}

typedef struct expected {
    rs_time time;
    uint64_t order;
    gsize number;
} expected;

static int by_falling_turn(const void *first, const void *second) {
    const expected *a = first, *b = second;
    if (a->time != b->time) return a->time < b->time ? 1 : -1;
    if (a->order != b->order) return a->order < b->order ? 1 : -1;
    return (a->number < b->number) - (a->number > b->number);
}

static void check_next_round(rs_queue *queue, GArray *pending) {
    g_array_sort(pending, by_falling_turn);
    rs_time now = g_array_index(pending, expected, pending->len - 1).time;
    assert_int_equal(rs_queue_earliest(queue), now);
    rs_queue_advance(queue, now);
    assert_true(rs_queue_has_round(queue));
    const rs_events *round = rs_queue_next_round(queue);
    for (size_t i = 0; i < round->count; i++) {
        assert_int_equal(GPOINTER_TO_SIZE(round->items[i].argument),
                         g_array_index(pending, expected, pending->len - 1).number);
        g_array_set_size(pending, pending->len - 1);
    }
    assert_false(rs_queue_has_round(queue));
    assert_true(pending->len == 0 || g_array_index(pending, expected, pending->len - 1).time > now);
}

/* The events of one time can be in the sorted array and in the heap at once. */
TEST(the_order_holds_as_the_queue_outgrows_its_sorted_array_and_shrinks_again) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(expected));
    rs_queue queue = {0};
    gsize pushed = 0;
    for (int spell = 0; spell < 60; spell++) {
        guint wanted =
            (guint)g_rand_int_range(random, 1, spell % 3 ? RS_MOST_SORTED_EVENTS : 3 * RS_MOST_SORTED_EVENTS);
        int reach = g_rand_int_range(random, 2, 400);
        for (int round = 0; round < 400; round++) {
            while (pending->len < wanted) {
                expected added = {.time = queue.now + g_rand_int_range(random, 0, reach),
                                  .order = g_rand_int(random) % 3,
                                  .number = ++pushed};
                g_array_append_val(pending, added);
                rs_queue_push(
                    &queue, (rs_event){.time = added.time, .order = added.order, .argument = GSIZE_TO_POINTER(pushed)});
            }
            check_next_round(&queue, pending);
        }
    }
    assert_int_equal(queue.count, pending->len);
    rs_queue_clear(&queue);
}

TEST(an_event_pushed_for_now_waits_for_the_next_round) {
    rs_queue queue = {0};
    rs_queue_push(&queue, (rs_event){.order = 5});
    const rs_events *round = rs_queue_next_round(&queue);
    rs_queue_push(&queue, (rs_event){.order = 1});
    assert_true(round->count == 1 && round->items[0].order == 5);
    round = rs_queue_next_round(&queue);
    assert_true(round->count == 1 && round->items[0].order == 1);
    assert_int_equal(rs_queue_earliest(&queue), RS_NEVER);
    rs_queue_clear(&queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_by_time_then_order_then_as_pushed),
        cmocka_unit_test(the_order_holds_as_the_queue_outgrows_its_sorted_array_and_shrinks_again),
        cmocka_unit_test(an_event_pushed_for_now_waits_for_the_next_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
