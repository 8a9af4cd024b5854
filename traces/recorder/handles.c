#include "traces/recorder/calls.h"
#include "traces/recorder/log.h"

#include <stdlib.h>

enum { BUCKETS = 1021 };

typedef struct entry {
    rs_handle_kind kind;
    rs_word handle;
    rs_known_comm comm;
    struct entry *next;
} entry;

static entry *buckets[BUCKETS];
static int defined;

static entry **place_of(rs_handle_kind kind, rs_word handle) {
    entry **place = &buckets[handle % BUCKETS];
    while (*place && ((*place)->kind != kind || (*place)->handle != handle)) place = &(*place)->next;
    return place;
}

void rs_forget_handle(rs_handle_kind kind, rs_word handle) {
    entry **place = place_of(kind, handle), *found = *place;
    if (found) *place = found->next;
    free(found);
}

void rs_remember_handle(rs_handle_kind kind, rs_word handle, rs_known_comm comm) {
    rs_forget_handle(kind, handle);
    entry *added = rs_log_resize(NULL, sizeof *added);
    *added = (entry){kind, handle, comm, NULL};
    *place_of(kind, handle) = added;
}

int rs_list_group(rs_word group) {
    static rs_word world;
    int size = 0;
    if (!world) RS_ASK(Comm_group, rs_real.world, (rs_word)&world);
    RS_ASK(Group_size, group, (rs_word)&size);
    int *members = rs_log_resize(NULL, 2 * (size_t)size * sizeof *members), *ranks = members + size;
    for (int i = 0; i < size; i++) members[i] = ranks[i] = i;
    if (size > 0) RS_ASK(Group_translate_ranks, group, (rs_word)size, (rs_word)members, world, (rs_word)ranks);
    for (int i = 0; i < size; i++) rs_log_list(ranks[i]);
    free(members);
    return size;
}

rs_known_comm rs_define_handle(rs_handle_kind kind, rs_word handle, rs_word like) {
    rs_known_comm comm = {.number = ++defined};
    rs_word group = 0;
    int is_inter = 0;
    RS_ASK(Comm_rank, like, (rs_word)&comm.member);
    RS_ASK(Comm_test_inter, like, (rs_word)&is_inter);
    RS_ASK(Comm_group, like, (rs_word)&group);
    comm.size = rs_list_group(group);
    comm.has_two_sides = is_inter;
    RS_ASK(Group_free, (rs_word)&group);
    if (is_inter) {
        RS_ASK(Comm_remote_group, like, (rs_word)&group);
        rs_list_group(group);
        RS_ASK(Group_free, (rs_word)&group);
    }
    rs_log_event((rs_spooled){RS_DEFINITION, .comm = comm.number, .peer = comm.size});
    rs_remember_handle(kind, handle, comm);
    return comm;
}

rs_known_comm rs_find_handle(rs_handle_kind kind, rs_word handle) {
    const entry *found = *place_of(kind, handle);
    if (found) return found->comm;
    return kind == RS_COMM_HANDLE ? rs_define_handle(kind, handle, handle) : (rs_known_comm){0};
}
