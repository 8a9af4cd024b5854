#include "host/ranks/replies.h"

#include "api/protocol/protocol.h"

#include <glib.h>

typedef struct rs_held_reply {
    rs_reply header;
    char *long_data; /* NULL if the data is in `short_data` */
    char short_data[sizeof(rs_completion)];
} held_reply;

static held_reply *append(rs_replies *replies, rs_span to) {
    if (replies->end == replies->capacity) {
        replies->capacity = 2 * replies->capacity + 2;
        replies->items = g_renew(held_reply, replies->items, replies->capacity);
    }
    held_reply *added = &replies->items[replies->end++];
    *added = (held_reply){.header = {.address = to.address, .length = to.bytes}};
    return added;
}

void rs_replies_add(rs_replies *replies, rs_span to, const void *data) {
    held_reply *added = append(replies, to);
    if (to.bytes > sizeof added->short_data)
        added->long_data = g_memdup2(data, to.bytes);
    else
        memcpy(added->short_data, data, to.bytes);
}

void rs_replies_adopt(rs_replies *replies, rs_span to, char *data) {
    append(replies, to)->long_data = data;
}

uint32_t rs_replies_deliver(rs_replies *replies, char *buffer) {
    uint64_t used = 0;
    for (; replies->first < replies->end; replies->first++) {
        const held_reply *reply = &replies->items[replies->first];
        uint64_t next = used + sizeof reply->header + rs_padded(reply->header.length);
        if (next > RS_BUFFER_BYTES) return (uint32_t)used;
        memcpy(buffer + used, &reply->header, sizeof reply->header);
        char *data = buffer + used + sizeof reply->header;
        memcpy(data, reply->long_data ? reply->long_data : reply->short_data, reply->header.length);
        g_free(reply->long_data);
        used = next;
    }
    replies->first = replies->end = 0;
    return (uint32_t)used;
}

void rs_replies_discard(rs_replies *replies) {
    for (uint32_t i = replies->first; i < replies->end; i++) g_free(replies->items[i].long_data);
    replies->first = replies->end = 0;
}

void rs_replies_clear(rs_replies *replies) {
    rs_replies_discard(replies);
    g_free(replies->items);
    *replies = (rs_replies){0};
}
