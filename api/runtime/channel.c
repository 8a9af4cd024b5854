#include "api/runtime/channel.h"

#include "api/protocol/yielding.h"
#include "api/runtime/attachment.h"
#include "api/runtime/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { YIELDS = 200, YIELDS_IN_COLLECTIVE = 12, SMALLEST_PIECE = 4096 };

static rs_channel *channel; /* NULL unless it is open */
static uint32_t used;       /* bytes of the buffer */
static uint32_t answers;

/* A few ranks yield at every wait. More than that do so only in a collective, since its members are all answered at
 * about the same time, and the host is then spared the waking of each. */
static rs_yielder yielder;
static bool may_yield; /* in the wait for the latest request */

static int64_t monotonic_nanoseconds(void) {
    return rs_real_nanoseconds(CLOCK_MONOTONIC);
}

void rs_channel_open(void) {
    const rs_rank_record *record = rs_client_record();
    channel = rs_attached()->channel;
    yielder = (rs_yielder){.most_yields = record->spin ? YIELDS : YIELDS_IN_COLLECTIVE,
                           .ranks = record->ranks,
                           .must_succeed = !record->spin,
                           .real_clock = monotonic_nanoseconds};
}

void rs_channel_close(void) {
    channel = NULL;
}

bool rs_client_is_running(void) {
    return channel != NULL;
}

uint32_t rs_client_answer_count(void) {
    return answers;
}

/* Add the checksum to the record of @p bytes that has been written at the end of the buffer. */
static void finish_record(uint32_t bytes) {
    rs_request *record = (rs_request *)(channel->buffer + used);
    record->checksum = rs_record_checksum(record, bytes, used, answers);
    used += bytes;
}

static void append(const rs_request *request) {
    memcpy(channel->buffer + used, request, sizeof *request);
    finish_record(sizeof *request);
    rs_signal_raise(&channel->posted, used, rs_real_cpu());
    bool is_collective = request->kind == RS_REQUEST_OPERATION && request->spec.kind == RS_OP_COLLECTIVE;
    may_yield = rs_client_record()->spin || (is_collective && yielder.ranks <= RS_MOST_YIELDING_RANKS);
}

static bool is_answered(const void *unused) {
    (void)unused;
    return atomic_load(&channel->answered.value) != answers;
}

typedef struct alternative {
    bool (*has_come)(const void *awaited);
    const void *awaited;
} alternative;

static bool has_either_come(const void *data) {
    const alternative *other = data;
    return other->has_come(other->awaited) || is_answered(NULL);
}

bool rs_channel_linger(bool (*has_come)(const void *awaited), const void *awaited) {
    if (may_yield) rs_yield_until(&yielder, has_either_come, &(alternative){.has_come = has_come, .awaited = awaited});
    may_yield = false;
    return has_come(awaited);
}

static void park(void) {
    if (may_yield) rs_yield_until(&yielder, is_answered, NULL);
    while (!rs_signal_wait(&channel->answered, answers, RS_NO_TIMEOUT)) continue;
    if (atomic_load(&channel->answered.value) != ++answers) {
        fprintf(stderr, "ranksim: rank %d " RS_CHANNEL_OVERWRITTEN "\n", rs_client_record()->rank);
        _exit(EXIT_FAILURE);
    }
    used = 0;
}

void rs_channel_flush(void) {
    append(&(rs_request){.kind = RS_REQUEST_FLUSH, .parks = true});
    park();
}

/* The free bytes of the buffer, less those that are kept for a flush. */
static uint32_t room(void) {
    return RS_BUFFER_BYTES - sizeof(rs_request) - used;
}

void rs_channel_post(const rs_request *request) {
    if (room() < sizeof *request) rs_channel_flush();
    append(request);
}

void rs_channel_add_data(const void *data, uint64_t bytes) {
    for (const char *next = data; bytes > 0;) {
        if (room() < SMALLEST_PIECE) rs_channel_flush();
        uint32_t most = room() - RS_DATA_HEADER_BYTES;
        rs_request header = {.kind = RS_REQUEST_DATA, .length = bytes < most ? (uint32_t)bytes : most};
        char *at = channel->buffer + used;
        memcpy(at, &header, RS_DATA_HEADER_BYTES);
        memcpy(at + RS_DATA_HEADER_BYTES, next, header.length);
        finish_record(RS_DATA_HEADER_BYTES + (uint32_t)rs_padded(header.length));
        next += header.length;
        bytes -= header.length;
    }
}

static void take_replies(rs_completion_handler *on_completion) {
    for (const char *at = channel->buffer, *end = at + channel->answer.length; at < end;) {
        const rs_reply *reply = (const rs_reply *)at;
        if (reply->address)
            memcpy(reply->address, reply + 1, reply->length);
        else
            on_completion((const rs_completion *)(reply + 1));
        at += sizeof *reply + rs_padded(reply->length);
    }
}

const rs_answer *rs_channel_await_answer(rs_completion_handler *on_completion) {
    park();
    take_replies(on_completion);
    while (channel->answer.kind == RS_ANSWER_MORE) {
        rs_channel_flush();
        take_replies(on_completion);
    }
    return &channel->answer;
}
