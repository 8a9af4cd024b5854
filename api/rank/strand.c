#include "api/rank/strand.h"

#include "api/rank/client.h"
#include "api/rank/clock.h"
#include "api/rank/device_key.h"
#include "api/rank/polls.h"

#include <stdlib.h>

static rs_strand program, *current = &program;
static rs_strand **streams; /* by lane, less one */
static int stream_count;
static rs_answer handed;

rs_strand *rs_strand_current(void) {
    return current;
}

static void begin(void) {
    rs_clock_reach(handed.clock);
    current->run(current->argument);
}

rs_answer rs_strand_hand_over(rs_answer answer) {
    rs_strand *self = current;
    if (answer.lane == self->lane) return answer;
    handed = answer;
    current = answer.lane == 0 ? &program : streams[answer.lane - 1];
    if (self->threads) self->threads->lend(self->threads->self);
    rs_clock_state clock = rs_clock_lend();
    bool is_in_callback = !rs_device_memory_is_open();
    if (is_in_callback) rs_open_device_memory(true);
    rs_fiber_switch(&self->fiber, &current->fiber);
    if (is_in_callback) rs_open_device_memory(false);
    rs_clock_take_back(clock);
    if (self->threads) self->threads->take_back(self->threads->self);
    return handed;
}

static void add_stream(rs_strand *strand) {
    char *stack = rs_stack_new();
    if (!stack) rs_client_abort(EXIT_FAILURE, "there is no memory for another stream");
    streams = rs_insist(reallocarray(streams, (size_t)stream_count + 1, sizeof *streams));
    streams[stream_count] = strand;
    strand->lane = ++stream_count;
    strand->fiber = rs_fiber_new(stack, begin);
}

void rs_strand_wake(rs_strand *strand) {
    if (strand->run && strand->lane == 0) add_stream(strand);
    strand->watches_memory = false;
    rs_client_queue(&(rs_request){.kind = RS_REQUEST_WAKE, .lane = strand->lane}, 0);
}

void rs_strands_stir(void) {
    for (int lane = 0; lane <= stream_count; lane++) {
        rs_strand *strand = lane == 0 ? &program : streams[lane - 1];
        if (strand->watches_memory) rs_strand_wake(strand);
    }
}

void rs_strand_rest(void) {
    rs_client_ask(&(rs_request){.kind = RS_REQUEST_REST});
}

void rs_strand_watch(rs_watch_request watch) {
    current->watches_memory = watch.memory.bytes > 0;
    rs_client_ask(&(rs_request){.kind = RS_REQUEST_WATCH, .watch = watch});
    current->watches_memory = false;
}

void rs_await_change(rs_span memory) {
    if (current->threads)
        current->threads->block(current->threads->self, (rs_need){.memory = memory});
    else if (memory.bytes > 0)
        rs_strand_watch((rs_watch_request){.reason = RS_FOR_WRITE, .memory = memory});
    else
        rs_client_poll((rs_poll_request){.backs_off = true});
}
