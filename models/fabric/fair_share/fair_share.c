#include "models/fabric/fair_share/fair_share.h"

#include "models/fabric/fair_share/backpressure.h"
#include "models/fabric/fair_share/batching.h"
#include "models/fabric/fair_share/filling.h"

/* Double the room for the link's users. A link that has had none gets its capacity too. */
G_GNUC_NO_INLINE static void make_room(rs_sharing *net, uint32_t id) {
    rs_link_state *link = &net->links[id];
    int logarithm = link->room > 0 ? __builtin_ctz(link->room) + 1 : 0;
    rs_link_user *array = rs_pool_take(&net->spare_arrays[logarithm], sizeof *array << logarithm);
    if (link->room > 0) {
        memcpy(array, link->array, link->users * sizeof *array);
        rs_pool_give(&net->spare_arrays[logarithm - 1], link->array);
    } else {
        link->capacity = net->source.bandwidth(net->source.self, id);
    }
    link->array = array;
    link->room = 1U << logarithm;
}

static void remove_user(rs_link_state *link, uint32_t place) {
    if (place == --link->users) return;
    link->array[place] = link->array[link->users];
    link->array[place].crossing->place = place;
}

/* Flows are pooled by their number of links, rounded up to a step. @return NULL for one that is too long for a pool. */
static rs_pool *pool_for(rs_sharing *net, int crossings) {
    int steps = (crossings + RS_CROSSINGS_IN_STEP - 1) / RS_CROSSINGS_IN_STEP;
    return steps < RS_POOLED_STEPS ? &net->spare_flows[steps] : NULL;
}

static rs_flow_state *new_flow(rs_sharing *net, int crossings) {
    enum { LINE = 64 };
    rs_pool *pool = pool_for(net, crossings);
    size_t room = pool ? (size_t)(pool - net->spare_flows) * RS_CROSSINGS_IN_STEP : (size_t)crossings;
    size_t bytes = sizeof(rs_flow_state) + room * sizeof(rs_crossing);
    if (pool) return rs_pool_take(pool, (bytes + LINE - 1) / LINE * LINE);
    rs_flow_state *flow = g_malloc(bytes);
    g_hash_table_add(net->long_flows, flow);
    return flow;
}

static bool is_copy_of(const rs_flow *given, const rs_flow_state *fresh) {
    if (fresh->remaining != given->bytes || fresh->cap != given->cap || fresh->count != given->share_count)
        return false;
    for (int i = 0; i < fresh->count; i++)
        if (fresh->crossings[i].link != given->shares[i].link || fresh->crossings[i].weight != given->shares[i].weight)
            return false;
    return true;
}

/* Let @p fresh, which has no rate yet, stand for an equal flow too. */
static void merge_into(rs_sharing *net, rs_flow_state *fresh, const rs_flow *given) {
    net->last_owner = net->last_owner->next = rs_pool_take(&net->spare_owners, sizeof(rs_flow_owner));
    *net->last_owner = (rs_flow_owner){.done = given->done, .owner = given->owner};
    fresh->copies++;
    fresh->patience = MIN(fresh->patience, given->patience);
    for (int i = 0; i < fresh->count; i++) net->links[fresh->crossings[i].link].copies++;
}

static void start(void *self, const rs_flow *given) {
    rs_sharing *net = self;
    rs_flow_state *last =
        net->fresh_flows.count > net->batch.starts ? net->fresh_flows.items[net->fresh_flows.count - 1] : NULL;
    bool can_back_up = rs_can_back_up(net, given);
    if (last && is_copy_of(given, last) && can_back_up == (last->backlog != NULL)) {
        merge_into(net, last, given);
        return;
    }
    rs_flow_state *added = new_flow(net, given->share_count);
    *added = (rs_flow_state){.remaining = given->bytes,
                             .cap = given->cap,
                             .since = RS_NEVER,
                             .bottleneck = RS_NO_LINK,
                             .count = given->share_count,
                             .copies = 1,
                             .patience = given->patience,
                             .first_owner = {.done = given->done, .owner = given->owner}};
    rs_link_state *links = net->links;
    rs_crossing *on = added->crossings;
    for (const rs_share *share = given->shares, *end = share + given->share_count; share < end; share++, on++) {
        rs_link_state *link = &links[share->link];
        uint32_t place = link->users;
        if (place == link->room) make_room(net, share->link);
        *on = (rs_crossing){.link = share->link, .place = place, .weight = share->weight};
        link->array[place] = (rs_link_user){added, on};
        link->users = place + 1;
        link->copies++;
        link->fresh++;
    }
    if (can_back_up) rs_open_backlog(net, added);
    net->flows++;
    net->last_owner = &added->first_owner;
    rs_pointer_list_append(&net->fresh_flows, added);
}

static rs_time first_finish(const rs_sharing *net) {
    return net->finishes.count ? (rs_time)rs_heap_least(&net->finishes) : RS_NEVER;
}

static rs_time next_finish(void *self, rs_time now) {
    rs_sharing *net = self;
    net->now = net->batch.effective = now;
    bool has_changes = net->fresh_flows.count + net->batch.changes > 0;
    if (has_changes && rs_is_batching(net) && rs_batch_waits(net, first_finish(net)))
        return MIN(first_finish(net), net->batch.deadline);
    if (net->fresh_flows.count + net->eased_links.count > 0) rs_solve_changes(net);
    if (net->ceilings) rs_apply_backpressure(net);
    if (has_changes || net->most_reopened > 0)
        net->batch = (rs_batch){.coupled = net->most_reopened, .work = net->all_reopened};
    net->most_reopened = net->all_reopened = 0;
    return first_finish(net);
}

static void take_off_network(rs_sharing *net, rs_flow_state *ended) {
    rs_leave_bottleneck(net, ended);
    rs_link_state *links = net->links;
    uint32_t copies = ended->copies;
    double rate = ended->rate;
    for (const rs_crossing *on = ended->crossings, *end = on + ended->count; on < end; on++) {
        rs_link_state *link = &links[on->link];
        if (net->ceilings) rs_leave_ceiling(net, on);
        remove_user(link, on->place);
        link->copies -= copies;
        link->load = link->users ? link->load - on->weight * rate : 0;
        if (link->limited && !link->is_eased) rs_pointer_list_append(&net->eased_links, link);
        link->is_eased = link->limited > 0;
    }
    rs_report_loads(net, ended);
}

static void finish(rs_sharing *net, rs_flow_state *ended) {
    if (rs_is_batching(net)) rs_batch_add(net, ended);
    net->flows--;
    take_off_network(net, ended);
    if (ended->backlog) rs_close_backlog(net, ended);
    for (rs_flow_owner *owner = &ended->first_owner, *next = NULL; owner; owner = next) {
        next = owner->next;
        owner->done(owner->owner, ended->longest_limit);
        if (owner != &ended->first_owner) rs_pool_give(&net->spare_owners, owner);
    }
    rs_pool *pool = pool_for(net, ended->count);
    if (pool)
        rs_pool_give(pool, ended);
    else
        g_hash_table_remove(net->long_flows, ended);
}

/* A large batch of flows that end together is taken out in one pass, which also keeps it near the order in which it
 * came. */
static void collect_due(rs_sharing *net) {
    enum { FEWEST_IN_BATCH = 8 };
    rs_heap *heap = &net->finishes;
    uint64_t now = (uint64_t)net->now;
    if (heap->count < FEWEST_IN_BATCH || heap->entries[heap->count / FEWEST_IN_BATCH + 1].key > now) {
        while (rs_heap_least(heap) <= now)
            rs_pointer_list_append(&net->due, RS_HEAP_ITEM(rs_heap_pop(heap), rs_flow_state, by_finish));
        return;
    }
    uint32_t count = heap->count;
    heap->count = 0;
    for (uint32_t at = 1; at <= count; at++) {
        rs_heap_entry entry = heap->entries[at];
        if (entry.key <= now)
            rs_pointer_list_append(&net->due, RS_HEAP_ITEM(entry.handle, rs_flow_state, by_finish));
        else
            rs_heap_settle(heap, ++heap->count, entry);
    }
}

/* Taking a flow off a shared link puts the link's last user in its place. */
static void prefetch_places(const rs_sharing *net, const rs_flow_state *flow) {
    for (const rs_crossing *on = flow->crossings; on < flow->crossings + flow->count; on++) {
        const rs_link_state *link = &net->links[on->link];
        rs_prefetch(&link->array[on->place], 1);
        rs_prefetch(&link->array[link->users - 1], 1);
    }
}

static void prefetch_last_users(const rs_sharing *net, const rs_flow_state *flow) {
    for (const rs_crossing *on = flow->crossings; on < flow->crossings + flow->count; on++) {
        const rs_link_state *link = &net->links[on->link];
        rs_prefetch(link->array[link->users - 1].crossing, 1);
    }
}

/* Ending a flow follows a chain of pointers, and each step would wait for memory. So a few flows take each step
 * together. */
static void prefetch_for_finishing(const rs_sharing *net, void *const *flows, size_t count) {
    for (size_t i = 0; i < count; i++) rs_prefetch(flows[i], RS_FLOW_LINES);
    for (size_t i = 0; i < count; i++) rs_prefetch_links(net, flows[i]);
    for (size_t i = 0; i < count; i++) prefetch_places(net, flows[i]);
    for (size_t i = 0; i < count; i++) {
        prefetch_last_users(net, flows[i]);
        rs_prefetch(((const rs_flow_state *)flows[i])->first_owner.owner, RS_FLOW_LINES);
    }
}

static void advance(void *self, rs_time now) {
    enum { TOGETHER = 8, FLOWS_THAT_FIT_IN_CACHE = 1024 };
    rs_sharing *net = self;
    net->now = now;
    bool prefetches = net->finishes.count > FLOWS_THAT_FIT_IN_CACHE;
    collect_due(net);
    for (size_t i = 0; i < net->due.count; i++) {
        if (prefetches && i % TOGETHER == 0)
            prefetch_for_finishing(net, net->due.items + i, MIN(TOGETHER, net->due.count - i));
        finish(net, net->due.items[i]);
    }
    net->due.count = 0;
}

static unsigned flows_on(void *self, uint32_t link) {
    return ((const rs_sharing *)self)->links[link].copies;
}

static void *create(rs_link_source links) {
    rs_sharing *net = g_new(rs_sharing, 1);
    *net = (rs_sharing){.source = links,
                        .links = rs_pages_new(links.count * sizeof(rs_link_state)),
                        .long_flows = g_hash_table_new_full(NULL, NULL, g_free, NULL),
                        .solves = 1};
    return net;
}

static void destroy(void *self) {
    rs_sharing *net = self;
    for (size_t i = 0; i < G_N_ELEMENTS(net->spare_arrays); i++) rs_pool_clear(&net->spare_arrays[i]);
    for (int i = 0; i < RS_POOLED_STEPS; i++) rs_pool_clear(&net->spare_flows[i]);
    rs_pool_clear(&net->spare_owners);
    rs_clear_backpressure(net);
    g_hash_table_unref(net->long_flows);
    rs_pages_free(net->links, net->source.count * sizeof(rs_link_state));
    void *arrays[] = {net->fresh_flows.items, net->eased_links.items,   net->due.items,
                      net->reopened.items,    net->settled.items,       net->unsorted_links.items,
                      net->finishes.entries,  net->link_levels.entries, net->flow_levels.entries};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_free(arrays[i]);
    g_free(net);
}

const rs_network_model rs_fair_share = {.name = "native",
                                        .has_backpressure = true,
                                        .create = create,
                                        .destroy = destroy,
                                        .start = start,
                                        .next_finish = next_finish,
                                        .advance = advance,
                                        .flows_on = flows_on};
