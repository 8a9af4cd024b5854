#include "models/connection.h"

enum { MOST_KEPT_IDLE = 1 << 14 };

typedef struct rs_connection {
    uint64_t key;
    rs_queued_message *last; /* of those that have not left */
    int under_way;
    rs_time last_arrival;
} connection;

GHashTable *rs_connections_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void send_next(rs_message *message) {
    const rs_queued_message *self = (rs_queued_message *)message;
    connection *used = self->connection;
    if (self->next) {
        rs_machine_blame(message->machine, &self->next->message.path, message->path.last_link, RS_CAUSE_LATENCY);
        message->machine->messages_in_flight--; /* it is about to be counted again */
        rs_message_send(&self->next->message);
    } else {
        used->last = NULL;
    }
    rs_path_reach(&message->path, RS_CAUSE_LATENCY, used->last_arrival);
    used->last_arrival = message->path.end;
}

static void arrive(rs_message *message) {
    const rs_queued_message *self = (rs_queued_message *)message;
    GHashTable *connections = message->machine->connections;
    if (--self->connection->under_way == 0 && g_hash_table_size(connections) > MOST_KEPT_IDLE)
        g_hash_table_remove(connections, GSIZE_TO_POINTER(self->connection->key));
    self->arrived(message);
}

/* Each library has its own, and one that runs on GPUs has one for each pair of them. */
static uint64_t key_of(const rs_machine *machine, rs_ends ends) {
    uint64_t pair = (uint64_t)ends.from * (uint64_t)machine->ranks + (uint64_t)ends.to;
    uint64_t memories = machine->libraries[ends.api]->on_gpus ? ends.from_memory * RS_MEMORIES + ends.to_memory : 0;
    return (memories * RS_APIS + ends.api) * (uint64_t)machine->ranks * (uint64_t)machine->ranks + pair;
}

void rs_message_send_in_turn(rs_queued_message *queued) {
    rs_message *message = &queued->message;
    rs_machine *machine = message->machine;
    uint64_t key = key_of(machine, message->ends);
    connection *used = g_hash_table_lookup(machine->connections, GSIZE_TO_POINTER(key));
    if (!used) {
        used = g_memdup2(&(connection){.key = key}, sizeof *used);
        g_hash_table_insert(machine->connections, GSIZE_TO_POINTER(key), used);
    }
    *queued = (rs_queued_message){*message, message->arrived, used, NULL};
    message->arrived = arrive;
    message->left = send_next;
    rs_queued_message *before = used->last;
    used->last = queued;
    used->under_way++;
    if (before) {
        before->next = queued;
        rs_message_count(machine);
    } else {
        rs_message_send(message);
    }
}
