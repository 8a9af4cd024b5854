/* Carries out a schedule message by message. */
#include "models/collectives/carrier.h"
#include "models/collectives/chores.h"
#include "models/collectives/steady.h"
#include "models/message.h"
#include "sim/group.h"

typedef struct member member;

/* A round's place in the whole schedule. */
typedef struct stamp {
    int phase, round;
} stamp;

typedef struct letter {
    rs_message message; /* first, so that a message leads back here */
    member *from, *to;
    stamp stamp;
    rs_action action;
    bool rendezvous;
    struct letter *next;
    rs_time posted;
} letter;

typedef struct execution execution;

/* The member's clock is the end of op->path. It may be ahead of the engine's, as a round is laid out in advance. */
struct member {
    execution *execution;
    rs_op *op; /* NULL until it joins */
    rs_phase phase;
    stamp at;
    int rounds;
    int outstanding; /* receives, and sends that it must wait for */
    rs_memory memory;
    bool receiving;   /* it has posted the receives of the round that it is at */
    rs_chores chores; /* for the end of the round */
    uint64_t working_set;
    rs_path posted;                   /* up to the posting of those receives */
    letter *first_early, *last_early; /* what came for later rounds, in their order */
};

struct execution {
    rs_carrier carrier;
    rs_machine *machine;
    const rs_algorithm *algorithm;
    const rs_costs *costs;
    const rs_layout *layout;
    rs_round round; /* reused */
    rs_steady *steady[RS_MOST_PHASES];
    uint64_t messages, messages_in_flight;
    rs_time first_join, last_join;
    member members[];
};

static void go_on(member *self);

static int compare(stamp a, stamp b) {
    return a.phase != b.phase ? a.phase - b.phase : a.round - b.round;
}

static void work(member *self, int cause, rs_time duration) {
    rs_machine_spend(self->execution->machine, self->op->lane->rank, &self->op->path, cause, duration);
}

static void chores_done(void *owner, uint32_t limit) {
    member *self = owner;
    rs_machine_blame(self->execution->machine, &self->op->path, limit, rs_chores_cause(&self->chores));
    go_on(self);
}

static void start_chores(void *argument) {
    member *self = argument;
    rs_chores_start(self->execution->machine, self->op, &self->chores, self->working_set, chores_done, self);
}

/* @return false if the member must wait for them. */
static bool do_chores(member *self) {
    if (rs_chores_do_at_once(self->execution->machine, self->op, &self->chores, self->working_set)) return true;
    rs_engine_schedule(self->op->lane, self->op->path.end, start_chores, self);
    return false;
}

/* @return false if the member must wait. */
static bool end_round(member *self) {
    self->receiving = false;
    self->at.round++;
    return do_chores(self);
}

static void take(member *self, const letter *arrived) {
    rs_path_join(&self->op->path, &arrived->message.path);
    if (self == arrived->to && arrived->action == RS_COMBINE) self->chores.combined += arrived->message.bytes;
    self->outstanding--;
}

static void go_on_if_complete(member *self) {
    if (self->outstanding == 0 && end_round(self)) go_on(self);
}

static bool is_expected(const letter *self) {
    return self->to->receiving && compare(self->to->at, self->stamp) == 0;
}

static void keep_for_later(letter *self) {
    member *to = self->to;
    letter **place =
        to->last_early && compare(to->last_early->stamp, self->stamp) <= 0 ? &to->last_early->next : &to->first_early;
    while (*place && compare((*place)->stamp, self->stamp) <= 0) place = &(*place)->next;
    self->next = *place;
    *place = self;
    if (!self->next) to->last_early = self;
}

static void letter_arrived(rs_message *message) {
    letter *self = (letter *)message;
    member *from = self->from, *to = self->to;
    RS_TELL_WATCHERS(message->machine, carried, message, self->posted, to->execution ? to->op->lane->index : 0);
    from->execution->messages_in_flight--;
    if (!is_expected(self)) {
        keep_for_later(self);
        return;
    }
    take(to, self);
    if (self->rendezvous) take(from, self);
    if (self->rendezvous && from != to) go_on_if_complete(from);
    rs_pool_give(&message->machine->spare_letters, self);
    go_on_if_complete(to);
}

/* @p posted is for a rendezvous. */
static void dispatch(letter *self, const rs_path *posted) {
    self->from->execution->messages++;
    self->from->execution->messages_in_flight++;
    if (self->rendezvous)
        rs_message_fetch(&self->message, posted);
    else
        rs_message_send(&self->message);
}

/* Until the receiver has joined, its buffer is taken to be of the same kind as the sender's. */
static rs_ends ends_of(const member *self, const rs_send *send) {
    const rs_op *op = self->op;
    const member *to = &self->execution->members[send->to];
    rs_memory memory = to->execution ? to->memory : MIN(op->memory, RS_DEVICE_MEMORY);
    if (op->group->memories) memory = op->group->memories[send->to];
    return (rs_ends){op->lane->rank, op->group->ranks[send->to], op->memory, memory, op->api, self->working_set};
}

static void post_send(member *self, const rs_send *send, uint64_t bytes) {
    rs_machine *machine = self->execution->machine;
    const rs_costs *costs = self->execution->costs;
    if (!self->phase.publishes || send == self->execution->round.sends) work(self, RS_CAUSE_LATENCY, costs->overhead);
    if (self->phase.packs && rs_has_local_copies(costs, self->op)) self->chores.copied += 2 * bytes;
    letter *sent = rs_pool_take(&machine->spare_letters, sizeof *sent);
    *sent = (letter){
        .message = {machine, self->op->lane, ends_of(self, send), bytes, self->op->path, letter_arrived, NULL, 0, 0, 0},
        .from = self,
        .to = &self->execution->members[send->to],
        .posted = self->op->path.end,
        .stamp = self->at,
        .action = send->action};
    sent->message.path.last_op = rs_op_name(self->op);
    sent->rendezvous = rs_needs_rendezvous(machine, sent->message.ends, bytes);
    if (sent->rendezvous) {
        rs_steady *steady = self->execution->steady[self->at.phase];
        if (steady) steady->waits_for_next = true;
        self->outstanding++;
        rs_path_spend(&sent->message.path, RS_CAUSE_LATENCY, rs_notice_time(machine, sent->message.ends));
    }
    if (!sent->rendezvous || is_expected(sent))
        dispatch(sent, &sent->to->posted);
    else
        keep_for_later(sent);
}

static void open_early_letters(member *self) {
    while (self->first_early && compare(self->first_early->stamp, self->at) == 0) {
        letter *early = self->first_early;
        self->first_early = early->next;
        if (!early->next) self->last_early = NULL;
        if (early->rendezvous) {
            dispatch(early, &self->posted);
        } else {
            take(self, early);
            rs_pool_give(&early->message.machine->spare_letters, early);
        }
    }
}

static const rs_round *lay_out(execution *shared, const rs_phase *phase, int index) {
    rs_round *round = &shared->round;
    round->send_count = round->receives = 0;
    phase->pattern->round(phase, index, round);
    return round;
}

static void post_round(member *self) {
    const rs_round *round = lay_out(self->execution, &self->phase, self->at.round);
    rs_call call = rs_call_of(self->op, self->execution->layout);
    self->outstanding = round->receives;
    if (round->receives > 0) {
        rs_time overhead = self->execution->costs->overhead;
        work(self, RS_CAUSE_LATENCY, rs_time_ceil((double)overhead * round->receives));
        self->posted = self->op->path;
        self->receiving = true;
    }
    for (int i = 0; i < round->send_count; i++)
        post_send(self, &round->sends[i], rs_call_bytes(&call, round->sends[i].units));
    open_early_letters(self);
}

static void skipped_flow_done(void *owner, uint32_t limit) {
    member *self = owner;
    rs_machine_blame(self->execution->machine, &self->op->path, limit, RS_CAUSE_LATENCY);
    self->outstanding--;
    go_on_if_complete(self);
}

/* The skipped rounds' bytes still cross the links, so that traffic which starts meanwhile meets them. */
static void skip_rounds(void *argument) {
    member *self = argument;
    rs_machine *machine = self->execution->machine;
    const rs_steady *steady = self->execution->steady[self->at.phase];
    rs_call call = rs_call_of(self->op, self->execution->layout);
    double seconds = (double)rs_steady_skip(steady, &self->op->path) / (double)RS_SECOND;
    int period = self->phase.pattern->period, repeats = steady->skipped / period;
    for (int index = self->at.round; index < self->at.round + period; index++) {
        const rs_round *round = lay_out(self->execution, &self->phase, index);
        for (const rs_send *send = round->sends; send < round->sends + round->send_count; send++) {
            uint64_t each = rs_call_bytes(&call, send->units);
            const rs_way *way = rs_way_find(machine, ends_of(self, send), each, 0);
            double bytes = (double)MAX(each, 1) * repeats;
            rs_machine_start_flow(machine,
                                  &(rs_flow){way->shares, way->count, bytes, bytes / seconds, skipped_flow_done, self});
            RS_TELL_WATCHERS(machine, sent, self->op->lane->rank, self->op->group->ranks[send->to], (double)each,
                             repeats);
            machine->messages += (uint64_t)repeats;
            self->execution->messages += (uint64_t)repeats;
            self->outstanding++;
        }
    }
    self->at.round += steady->skipped - 1;
}

static const double most_messages = 1e9;

static void refuse_if_too_many(const execution *shared, rs_collective_kind kind, int members, double messages) {
    if (messages > most_messages)
        rs_engine_fail(shared->machine->engine, RS_EXIT_BAD_INPUT,
                       "%s by %s on %d ranks takes about %.1e messages, over the limit of %.0e; use fewer ranks%s or "
                       "another --algorithm",
                       rs_collective_names[kind], shared->algorithm->name, members, messages, most_messages,
                       kind == RS_ALLTOALL && !shared->machine->options.rough ? ", --rough," : ",");
}

/* @return whether the member skips ahead from here. */
static bool skips(member *self) {
    execution *shared = self->execution;
    const rs_machine *machine = shared->machine;
    const rs_team *team = &self->phase.team;
    int period = self->phase.pattern->period;
    if (period == 0 || !rs_may_take_shortcuts(machine) || self->op->uneven || team->size != self->op->group->size)
        return false;
    rs_steady **steady = &shared->steady[self->at.phase];
    if (!*steady) *steady = rs_steady_new(team->size, self->rounds, period, rs_layout_seats(shared->layout, 0));
    rs_steady_observe(*steady, self->at.round, &self->op->path,
                      (rs_disturbance){machine->messages - shared->messages,
                                       machine->messages_in_flight != shared->messages_in_flight,
                                       shared->last_join - shared->first_join});
    if (rs_steady_is_hopeless(*steady))
        refuse_if_too_many(shared, self->op->collective_kind, team->size, (double)self->rounds * team->size);
    if (!(*steady)->skipped || self->at.round != (*steady)->skip_from) return false;
    rs_engine_schedule(self->op->lane, self->op->path.end, skip_rounds, self);
    return true;
}

/* @return false if no phase is left. */
static bool enter_next_phase(member *self) {
    rs_call call = rs_call_of(self->op, self->execution->layout);
    rs_plan plan;
    rs_plan_make(&plan, self->execution->algorithm, &call);
    do {
        if (++self->at.phase == plan.count) return false;
        self->phase = plan.phases[self->at.phase];
        self->at.round = self->phase.first_round;
        self->rounds = rs_phase_rounds(&self->phase);
    } while (self->at.round >= self->rounds);
    return true;
}

static void go_on(member *self) {
    do {
        self->chores = (rs_chores){0};
        if (self->at.round >= self->rounds && !enter_next_phase(self)) {
            rs_op_finish_on_time(self->op);
            return;
        }
        if (skips(self)) return;
        post_round(self);
    } while (self->outstanding == 0 && end_round(self));
}

static void free_execution(void *data) {
    execution *shared = data;
    for (int phase = 0; phase < RS_MOST_PHASES; phase++) g_free(shared->steady[phase]);
    g_free(shared->round.sends);
    g_free(shared);
}

/* Roughly, judging by the last member, and hoping that repeated rounds will be skipped. */
static double estimate_messages(execution *shared, rs_call call) {
    rs_plan plan;
    double each = 0;
    call.member = call.size - 1;
    rs_plan_make(&plan, shared->algorithm, &call);
    for (const rs_phase *phase = plan.phases; phase < plan.phases + plan.count; phase++) {
        int rounds = rs_phase_rounds(phase) - phase->first_round;
        if (rounds <= 0 || (phase->pattern->period && rs_may_take_shortcuts(shared->machine))) continue;
        each += (double)rounds * lay_out(shared, phase, phase->first_round)->send_count;
    }
    return each * call.size;
}

static void join(rs_carrier *carrier, rs_op *op) {
    execution *shared = (execution *)carrier;
    member *self = &shared->members[op->member];
    rs_call call = rs_call_of(op, shared->layout);
    self->execution = shared;
    self->op = op;
    self->memory = op->memory;
    self->at.phase = -1;
    self->working_set = rs_working_set(&call);
    shared->last_join = op->path.end;
    rs_path_spend(&op->path, RS_CAUSE_LATENCY, shared->costs->launch);
    if (rs_has_local_copies(shared->costs, op) && call.size > 1) {
        rs_plan plan;
        rs_plan_make(&plan, shared->algorithm, &call);
        work(self, RS_CAUSE_COPY, plan.placed * shared->costs->block_overhead);
        self->chores = (rs_chores){.copied = plan.copied, .scratch = plan.scratch};
    }
    if (do_chores(self)) go_on(self);
}

rs_carrier *rs_execution_new(rs_machine *machine, const rs_op *first, const rs_algorithm *algorithm) {
    execution *shared = g_malloc0(sizeof *shared + (size_t)first->group->size * sizeof(member));
    shared->carrier = (rs_carrier){join, free_execution};
    shared->machine = machine;
    shared->algorithm = algorithm;
    shared->costs = &machine->costs[first->api];
    shared->layout = rs_layout_of(machine, first->group);
    shared->first_join = first->path.end;
    rs_call call = rs_call_of(first, shared->layout);
    if ((double)call.size * call.size > most_messages / 2)
        refuse_if_too_many(shared, call.kind, call.size, estimate_messages(shared, call));
    return &shared->carrier;
}
