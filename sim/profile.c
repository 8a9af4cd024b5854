#include "sim/profile.h"

#include "sim/group.h"

typedef struct open_region {
    const char *name;
    rs_time start;
} open_region;

G_GNUC_NO_INLINE static void tell_listener(const rs_profile *self, int rank, rs_activity activity, rs_time until,
                                           const char *label) {
    rs_stretch stretch = {
        .rank = rank, .activity = activity, .from = self->ranks[rank].accounted, .until = until, .label = label};
    self->stretch_ended(self->listener, stretch);
}

static inline void spend(rs_profile *self, int rank, rs_activity activity, rs_time until, const char *label) {
    rs_rank_profile *state = &self->ranks[rank];
    if (until <= state->accounted) return;
    if (G_UNLIKELY(self->stretch_ended)) tell_listener(self, rank, activity, until, label);
    state->spent[activity] += until - state->accounted;
    state->accounted = until;
}

/* The call that the rank is in during @p op, or NULL. */
static const char *call_of(const rs_op *op) {
    if (op->spec.kind == RS_OP_COMPUTE) return NULL;
    return op->lane->blocked_on ? op->lane->blocked_on->label : op->label;
}

/* Bring the rank up to the end of the operation's path. Unless it was computing, it waited until @p ready. */
static inline void account(rs_profile *self, const rs_op *op, rs_time ready) {
    int rank = op->lane->rank;
    rs_rank_profile *state = &self->ranks[rank];
    rs_time end = op->path.end;
    state->has_idled = false;
    if (end <= state->accounted) return;
    const char *call = self->stretch_ended ? call_of(op) : NULL;
    if (state->computing > 0) spend(self, rank, RS_COMPUTING, end, state->work);
    spend(self, rank, RS_WAITING, MIN(ready, end), call);
    spend(self, rank, RS_TRANSFERRING, end, call);
}

/* The place in @p costs, counted from 1, of the cost called @p name. @p numbers has those by the names' addresses. */
static guint number_of(GArray *costs, GHashTable *numbers, const char *name) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (number > 0) return number;
    number = g_array_append_vals(costs, &(rs_cost){.name = (char *)name}, 1)->len;
    g_hash_table_insert(numbers, (char *)name, GUINT_TO_POINTER(number));
    return number;
}

static inline void charge_call(rs_profile *self, const char *name, rs_time time) {
    if (time == 0) return;
    guint *number = &self->recent_calls[(uintptr_t)name * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RS_RECENT_CALL_BITS)];
    if (*number == 0 || g_array_index(self->calls, rs_cost, *number - 1).name != name)
        *number = number_of(self->calls, self->call_numbers, name);
    g_array_index(self->calls, rs_cost, *number - 1).time += (double)time;
}

static void charge_region(rs_profile *self, const char *name, rs_time time) {
    if (time == 0) return;
    guint number = number_of(self->regions, self->region_numbers, name);
    g_array_index(self->regions, rs_cost, number - 1).time += (double)time;
}

static bool is_work(const rs_op *op) {
    return op->spec.kind == RS_OP_KERNEL || (op->spec.kind == RS_OP_COMPUTE && !op->spec.is_idle);
}

static void count_message(rs_profile *self, const rs_op *op) {
    if (op->spec.kind != RS_OP_SEND && op->spec.kind != RS_OP_ACCESS && op->spec.kind != RS_OP_COLLECTIVE) return;
    self->messages += op->spec.kind == RS_OP_ACCESS ? MAX(op->spec.pieces, 1) : 1;
    self->message_bytes += op->spec.bytes + (op->spec.kind == RS_OP_ACCESS ? op->spec.returned_bytes : 0);
}

static void on_started(void *data, rs_op *op) {
    rs_profile *self = data;
    rs_rank_profile *state = &self->ranks[op->lane->rank];
    if (is_work(op)) {
        account(self, op, state->has_idled ? op->path.end : 0);
        state->computing++;
        state->work = op->label;
    } else if (op->lane->index == 0 && op->path.end > op->start) {
        account(self, op, op->start);
    }
    if (op->spec.background) charge_call(self, op->label, op->path.end - op->start);
    count_message(self, op);
}

/* When the last of its partners arrived; RS_NEVER for an operation that moves nothing. */
static rs_time ready_time(const rs_op *op) {
    switch (op->spec.kind) {
    case RS_OP_SEND:
    case RS_OP_RECEIVE:
        if (op->match)
            return rs_time_max(rs_time_max(op->start, op->match->start),
                               (op->spec.kind == RS_OP_SEND ? op : op->match)->stalled_until);
        return op->spec.synchronous || op->cancelled ? RS_NEVER : op->start;
    case RS_OP_ACCESS: return op->spec.lock == RS_NO_LOCK ? op->start : RS_NEVER;
    case RS_OP_COPY:
    case RS_OP_STORAGE: return op->start;
    case RS_OP_COLLECTIVE: return op->collective->last_entry;
    default: return RS_NEVER;
    }
}

/* The work of a loop of polls is spread all through it, but is counted as one stretch at its start. */
static void account_loop_work(rs_profile *self, const rs_op *loop) {
    static const char label[] = "compute";
    int rank = loop->lane->rank;
    if (self->ranks[rank].computing == 0) {
        spend(self, rank, self->ranks[rank].has_idled ? RS_WAITING : RS_TRANSFERRING, loop->start, loop->label);
        spend(self, rank, RS_COMPUTING, loop->start + loop->loop_work, label);
    }
    charge_call(self, label, loop->loop_work);
    charge_call(self, loop->label, -loop->loop_work);
}

static void on_finished(void *data, rs_op *op) {
    rs_profile *self = data;
    if (op->spec.kind == RS_OP_POLL && op->loop_work > 0) account_loop_work(self, op);
    rs_rank_profile *state = &self->ranks[op->lane->rank];
    rs_time ready = is_work(op) ? 0 : ready_time(op);
    /* An operation that moves nothing is accounted for later, when the one that it waited for ends. */
    if (ready == RS_NEVER)
        state->has_idled = true;
    else
        account(self, op, ready);
    state->computing -= is_work(op);
    if (!op->spec.background) charge_call(self, op->label, op->path.end - op->start);
}

static void on_crossed(void *data, const rs_lane *lane, const char *name, bool enters) {
    rs_profile *self = data;
    GArray *open = g_hash_table_lookup(self->open_regions, lane);
    if (!open)
        g_hash_table_insert(self->open_regions, (void *)lane, open = g_array_new(FALSE, FALSE, sizeof(open_region)));
    if (enters) {
        g_array_append_vals(open, &(open_region){name, lane->path.end}, 1);
        return;
    }
    int last = -1, depth = 0;
    for (guint i = 0; i < open->len; i++) {
        if (g_array_index(open, open_region, i).name != name) continue;
        last = (int)i;
        depth++;
    }
    /* A region that is inside itself counts once. */
    if (depth == 1) charge_region(self, name, lane->path.end - g_array_index(open, open_region, last).start);
    if (depth > 0) g_array_remove_index(open, (guint)last);
}

static void free_array(void *array) {
    g_array_unref(array);
}

rs_profile *rs_profile_new(int ranks) {
    rs_profile *self = g_new(rs_profile, 1);
    *self = (rs_profile){.rank_count = ranks,
                         .ranks = g_new0(rs_rank_profile, ranks),
                         .calls = g_array_new(FALSE, FALSE, sizeof(rs_cost)),
                         .regions = g_array_new(FALSE, FALSE, sizeof(rs_cost)),
                         .call_numbers = g_hash_table_new(NULL, NULL),
                         .region_numbers = g_hash_table_new(NULL, NULL),
                         .open_regions = g_hash_table_new_full(NULL, NULL, NULL, free_array)};
    return self;
}

rs_subscriber rs_profile_subscriber(rs_profile *profile) {
    return (rs_subscriber){.self = profile, .started = on_started, .finished = on_finished, .crossed = on_crossed};
}

void rs_profile_close(rs_profile *profile, rs_time end) {
    for (int rank = 0; rank < profile->rank_count; rank++) spend(profile, rank, RS_WAITING, end, NULL);
}

void rs_profile_free(rs_profile *profile) {
    g_array_unref(profile->calls);
    g_array_unref(profile->regions);
    g_hash_table_unref(profile->call_numbers);
    g_hash_table_unref(profile->region_numbers);
    g_hash_table_unref(profile->open_regions);
    g_free(profile->ranks);
    g_free(profile);
}
