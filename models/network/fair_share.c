/* Max-min fair sharing, solved again only where a change can reach.
 *
 * Rates are max-min fair exactly when each flow is at its cap or has a bottleneck: a full link on which no flow is
 * faster. So a change at a link can upset only the flows whose bottleneck it is, then those whose bottleneck they
 * cross, and so on. These flows are reopened and given rates by progressive filling, lowest first, while all others
 * keep theirs. If a link fills below the rate of a flow that was left alone, that flow is reopened there and then.
 * Whatever that reaches is faster than the level so far, so no rate already given has to be taken back. */
#include "models/network/heap.h"
#include "models/network/network_model.h"
#include "sim/pool.h"

#include <stdbool.h>
#include <string.h>

/* Rates that differ by less than this are the same rate. */
static const double tolerance = 1e-12;

enum { LINKS_IN_BLOCK = 1024, POOLED_LENGTHS = 32 };

typedef struct flow flow;
typedef struct link link_state;

typedef struct crossing {
    link_state *link;
    flow *flow;
    struct crossing *previous, *next; /* on the same link */
    double weight;
} crossing;

struct link {
    double capacity;
    double load;        /* of the flows that have a rate */
    double open_weight; /* of those that are being solved */
    crossing *first;
    uint32_t id, flows, open, fresh;
    uint32_t limited; /* flows whose bottleneck this is */
    rs_heap_handle by_level;
    bool level_changed;
};

typedef enum flow_state { FRESH, OPEN, SETTLED } flow_state;

struct flow {
    double rate, remaining, cap; /* remaining is as of `since` */
    rs_time since, longest_stretch;
    uint32_t longest_limit;
    flow_state state;
    uint64_t solved_in;
    link_state *bottleneck; /* NULL at its cap; while open, the tightest link that it has to itself */
    rs_heap_handle by_finish, by_level;
    void (*done)(void *owner, uint32_t limit);
    void *owner;
    int count;
    crossing crossings[];
};

typedef struct list {
    void **items;
    size_t count, capacity;
} list;

typedef struct network {
    rs_link_source source;
    link_state **links; /* by id; made on first use */
    size_t link_count;
    list link_blocks, fresh_flows, eased_links, reopened;
    size_t still_open;
    uint64_t solves;
    rs_time now;
    rs_heap finishes, link_levels, flow_levels;
    rs_pool spare_flows[POOLED_LENGTHS]; /* by their number of links */
} network;

static void append(list *to, void *item) {
    if (to->count == to->capacity) {
        to->capacity = 2 * to->capacity + 64;
        to->items = g_renew(void *, to->items, to->capacity);
    }
    to->items[to->count++] = item;
}

/* Doubles that are not negative sort as their bits do. */
static uint64_t key_of(double level) {
    uint64_t key = 0;
    if (level > 0) memcpy(&key, &level, sizeof key);
    return key;
}

static double level_of(const link_state *link) {
    return (link->capacity - link->load) / link->open_weight;
}

static double own_limit(const flow *self) {
    for (int i = 0; self->bottleneck && i < self->count; i++)
        if (self->crossings[i].link == self->bottleneck) return self->bottleneck->capacity / self->crossings[i].weight;
    return self->cap;
}

/* Bring the flow up to now, at the end of a stretch at one rate. */
static void end_stretch(flow *self, rs_time now) {
    self->remaining -= self->rate * (double)(now - self->since) / (double)RS_SECOND;
    self->since = now;
}

static void note_limit(flow *self, rs_time now) {
    if (self->bottleneck) self->bottleneck->limited--;
    if (now - self->since < self->longest_stretch) return;
    self->longest_stretch = now - self->since;
    self->longest_limit = self->bottleneck ? self->bottleneck->id : RS_NO_LINK;
}

static void reopen(network *net, flow *self) {
    if (self->solved_in == net->solves) return;
    if (self->state == SETTLED) note_limit(self, net->now);
    for (int i = 0; self->state == FRESH && i < self->count; i++) self->crossings[i].link->fresh--;
    self->state = OPEN;
    self->solved_in = net->solves;
    net->still_open++;
    append(&net->reopened, self);
}

static void reopen_dependents(network *net, const link_state *link, bool fresh_too) {
    for (const crossing *on = link->first; on && (link->limited || (fresh_too && link->fresh)); on = on->next)
        if (on->flow->state == FRESH ? fresh_too : on->flow->bottleneck == link) reopen(net, on->flow);
}

/* A link that a flow has to itself is just another cap, and needs no place in the heap of links. */
static void queue_levels(network *net, flow *self) {
    double limit = self->cap;
    self->bottleneck = NULL;
    for (const crossing *on = self->crossings; on < self->crossings + self->count; on++) {
        link_state *link = on->link;
        if (link->flows > 1) {
            if (link->level_changed) rs_heap_set(&net->link_levels, &link->by_level, key_of(level_of(link)));
            link->level_changed = false;
        } else if (link->capacity < limit * on->weight) {
            limit = link->capacity / on->weight;
            self->bottleneck = link;
        }
    }
    if (limit < INFINITY) rs_heap_set(&net->flow_levels, &self->by_level, key_of(limit));
}

/* Take the flows reopened since @p first off their links' loads, and reopen whatever that upsets in turn. */
static void spread(network *net, size_t first, bool fresh_too) {
    for (size_t i = first; i < net->reopened.count; i++) {
        const flow *self = net->reopened.items[i];
        for (const crossing *on = self->crossings; on < self->crossings + self->count; on++) {
            link_state *link = on->link;
            link->open_weight = (link->open++ ? link->open_weight : 0) + on->weight;
            link->load = link->open == link->flows ? 0 : link->load - on->weight * self->rate;
            link->level_changed = true;
            reopen_dependents(net, link, fresh_too);
        }
    }
    for (size_t i = first; i < net->reopened.count; i++) queue_levels(net, net->reopened.items[i]);
}

static void settle(network *net, flow *self, double rate, link_state *bottleneck) {
    if (fabs(rate - self->rate) > tolerance * rate) {
        end_stretch(self, net->now);
        self->rate = rate;
        rs_time left = self->remaining > 0 ? rs_time_to_move(self->remaining, rate) : 0;
        rs_heap_set(&net->finishes, &self->by_finish, (uint64_t)rs_time_add(net->now, left));
    }
    self->state = SETTLED;
    self->bottleneck = bottleneck;
    if (bottleneck) bottleneck->limited++;
    net->still_open--;
    for (const crossing *on = self->crossings; on < self->crossings + self->count; on++) {
        on->link->load += on->weight * self->rate;
        on->link->open_weight -= on->weight;
        on->link->open--;
    }
}

/* The link's key in the heap may be out of date, but only ever too low. */
static void fill_link(network *net, link_state *link, uint64_t key) {
    if (link->open == 0) return;
    double level = level_of(link);
    size_t before = net->reopened.count;
    if (key_of(level * (1 - tolerance)) > key) {
        rs_heap_set(&net->link_levels, &link->by_level, key_of(level));
        return;
    }
    for (const crossing *on = link->first; on && link->open < link->flows; on = on->next)
        if (on->flow->state == SETTLED && on->flow->rate > level * (1 + tolerance)) reopen(net, on->flow);
    if (net->reopened.count > before) {
        spread(net, before, false);
        return;
    }
    for (const crossing *on = link->first; on; on = on->next)
        if (on->flow->state == OPEN) settle(net, on->flow, level, link);
}

static void report_loads(const network *net, const flow *self) {
    for (const crossing *on = self->crossings; on < self->crossings + self->count; on++)
        net->source.loaded(net->source.self, on->link->id, on->link->load);
}

static void solve_reopened(network *net) {
    spread(net, 0, true);
    while (net->still_open > 0) {
        uint64_t key = rs_heap_least(&net->link_levels);
        if (key <= rs_heap_least(&net->flow_levels)) {
            fill_link(net, RS_HEAP_ITEM(rs_heap_pop(&net->link_levels), link_state, by_level), key);
            continue;
        }
        flow *self = RS_HEAP_ITEM(rs_heap_pop(&net->flow_levels), flow, by_level);
        if (self->state == OPEN) settle(net, self, own_limit(self), self->bottleneck);
    }
    rs_heap_empty(&net->link_levels);
    rs_heap_empty(&net->flow_levels);
    for (size_t i = 0; net->source.loaded && i < net->reopened.count; i++) report_loads(net, net->reopened.items[i]);
    net->reopened.count = 0;
    net->solves++;
}

static rs_time next_finish(void *self, rs_time now) {
    network *net = self;
    net->now = now;
    for (size_t i = 0; i < net->fresh_flows.count; i++) {
        flow *fresh = net->fresh_flows.items[i];
        if (fresh->state != FRESH) continue;
        reopen(net, fresh);
        solve_reopened(net);
    }
    for (size_t i = 0; i < net->eased_links.count; i++) {
        const link_state *link = net->eased_links.items[i];
        if (link->capacity - link->load <= tolerance * link->capacity) continue; /* it has been filled again */
        reopen_dependents(net, link, true);
        solve_reopened(net);
    }
    net->fresh_flows.count = net->eased_links.count = 0;
    return net->finishes.count ? (rs_time)rs_heap_least(&net->finishes) : RS_NEVER;
}

static link_state *find_link(network *net, uint32_t id) {
    if (net->links[id]) return net->links[id];
    size_t place = net->link_count++ % LINKS_IN_BLOCK;
    if (place == 0) append(&net->link_blocks, g_new(link_state, LINKS_IN_BLOCK));
    link_state *link = net->links[id] = (link_state *)net->link_blocks.items[net->link_blocks.count - 1] + place;
    *link = (link_state){.capacity = net->source.bandwidth(net->source.self, id), .id = id};
    return link;
}

static void start(void *self, const rs_flow *given) {
    network *net = self;
    size_t bytes = sizeof(flow) + (size_t)given->share_count * sizeof(crossing);
    flow *added = given->share_count < POOLED_LENGTHS ? rs_pool_take(&net->spare_flows[given->share_count], bytes)
                                                      : g_malloc(bytes);
    *added = (flow){.remaining = given->bytes,
                    .cap = given->cap,
                    .done = given->done,
                    .owner = given->owner,
                    .count = given->share_count};
    for (int i = 0; i < added->count; i++) {
        link_state *link = find_link(net, given->shares[i].link);
        crossing *on = &added->crossings[i];
        *on = (crossing){link, added, NULL, link->first, given->shares[i].weight};
        if (link->first) link->first->previous = on;
        link->first = on;
        link->flows++;
        link->fresh++;
    }
    append(&net->fresh_flows, added);
}

static void finish(network *net, flow *ended, rs_time now) {
    note_limit(ended, now);
    for (const crossing *on = ended->crossings; on < ended->crossings + ended->count; on++) {
        link_state *link = on->link;
        *(on->previous ? &on->previous->next : &link->first) = on->next;
        if (on->next) on->next->previous = on->previous;
        link->load = --link->flows ? link->load - on->weight * ended->rate : 0;
        if (link->limited) append(&net->eased_links, link);
    }
    if (net->source.loaded) report_loads(net, ended);
    ended->done(ended->owner, ended->longest_limit);
    if (ended->count < POOLED_LENGTHS)
        rs_pool_give(&net->spare_flows[ended->count], ended);
    else
        g_free(ended);
}

static void advance(void *self, rs_time now) {
    network *net = self;
    while (rs_heap_least(&net->finishes) <= (uint64_t)now)
        finish(net, RS_HEAP_ITEM(rs_heap_pop(&net->finishes), flow, by_finish), now);
}

static unsigned flows_on(void *self, uint32_t link) {
    const network *net = self;
    return net->links[link] ? net->links[link]->flows : 0;
}

static void *create(rs_link_source links) {
    network *net = g_new(network, 1);
    *net = (network){.source = links, .links = g_new0(link_state *, links.count), .solves = 1};
    return net;
}

static void destroy(void *self) {
    network *net = self;
    for (size_t i = 0; i < net->fresh_flows.count; i++) g_free(net->fresh_flows.items[i]);
    while (net->finishes.count) g_free(RS_HEAP_ITEM(rs_heap_pop(&net->finishes), flow, by_finish));
    for (size_t i = 0; i < net->link_blocks.count; i++) g_free(net->link_blocks.items[i]);
    for (int i = 0; i < POOLED_LENGTHS; i++) rs_pool_clear(&net->spare_flows[i]);
    void *arrays[] = {net->links,          net->link_blocks.items, net->fresh_flows.items,   net->eased_links.items,
                      net->reopened.items, net->finishes.entries,  net->link_levels.entries, net->flow_levels.entries};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_free(arrays[i]);
    g_free(net);
}

const rs_network_model rs_fair_share = {"native", create, destroy, start, next_finish, advance, flows_on};
