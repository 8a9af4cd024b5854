#include "models/fabric/fair_share/fair_share.h"

#include "models/fabric/fair_share/backpressure.h"
#include "models/fabric/fair_share/filling.h"

static void add_user(rs_sharing *net, rs_link_state *link, rs_link_user user) {
    if (link->users == 1 && !link->has_array) {
        rs_link_user *array = g_new(rs_link_user, 4);
        array[0] = link->only;
        link->array = array;
        link->room = 4;
        link->has_array = true;
        rs_pointer_list_append(&net->links_with_arrays, link);
    } else if (link->has_array && link->users == link->room) {
        link->room *= 2;
        link->array = g_renew(rs_link_user, link->array, link->room);
    }
    rs_users_of(link)[link->users++] = user;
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
    for (int i = 0; i < fresh->count; i++) net->links[fresh->crossings[i].link].copies++;
}

static void start(void *self, const rs_flow *given) {
    rs_sharing *net = self;
    rs_flow_state *last = net->fresh_flows.count > 0 ? net->fresh_flows.items[net->fresh_flows.count - 1] : NULL;
    bool can_back_up = rs_can_back_up(net, given);
    if (last && is_copy_of(given, last) && can_back_up == (last->backlog != NULL)) {
        merge_into(net, last, given);
        return;
    }
    rs_flow_state *added = new_flow(net, given->share_count);
    *added = (rs_flow_state){.remaining = given->bytes,
                             .cap = given->cap,
                             .bottleneck = RS_NO_LINK,
                             .count = given->share_count,
                             .copies = 1,
                             .first_owner = {.done = given->done, .owner = given->owner}};
    for (int i = 0; i < given->share_count; i++) {
        rs_share share = given->shares[i];
        rs_link_state *link = &net->links[share.link];
        if (link->capacity == 0) link->capacity = net->source.bandwidth(net->source.self, share.link);
        added->crossings[i] = (rs_crossing){.link = share.link, .place = link->users, .weight = share.weight};
        add_user(net, link, (rs_link_user){added, &added->crossings[i]});
        link->copies++;
        link->fresh++;
    }
    if (can_back_up) rs_open_backlog(net, added);
    net->last_owner = &added->first_owner;
    rs_pointer_list_append(&net->fresh_flows, added);
}

static rs_time next_finish(void *self, rs_time now) {
    rs_sharing *net = self;
    net->now = now;
    if (net->fresh_flows.count + net->eased_links.count > 0) rs_solve_changes(net);
    if (net->ceilings) rs_apply_backpressure(net);
    return net->finishes.count ? (rs_time)rs_heap_least(&net->finishes) : RS_NEVER;
}

static void take_off_network(rs_sharing *net, rs_flow_state *ended) {
    rs_leave_bottleneck(net, ended);
    for (const rs_crossing *on = ended->crossings; on < ended->crossings + ended->count; on++) {
        rs_link_state *link = &net->links[on->link];
        if (net->ceilings) rs_leave_ceiling(net, on);
        remove_user(link, on->place);
        link->copies -= ended->copies;
        link->load = link->users ? link->load - on->weight * ended->rate : 0;
        if (link->limited && !link->is_eased) rs_pointer_list_append(&net->eased_links, link);
        link->is_eased = link->limited > 0;
    }
    rs_report_loads(net, ended);
}

static void finish(rs_sharing *net, rs_flow_state *ended) {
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

static void advance(void *self, rs_time now) {
    rs_sharing *net = self;
    net->now = now;
    collect_due(net);
    for (size_t i = 0; i < net->due.count; i++) {
        enum { AHEAD = 4, FAR_AHEAD = 8, LINES = 4 };
        if (i + FAR_AHEAD < net->due.count) {
            rs_prefetch(net->due.items[i + FAR_AHEAD], LINES);
            rs_prefetch(((rs_flow_state *)net->due.items[i + AHEAD])->first_owner.owner, LINES);
        }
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
    for (size_t i = 0; i < net->links_with_arrays.count; i++)
        g_free(((rs_link_state *)net->links_with_arrays.items[i])->array);
    for (int i = 0; i < RS_POOLED_STEPS; i++) rs_pool_clear(&net->spare_flows[i]);
    rs_pool_clear(&net->spare_owners);
    rs_clear_backpressure(net);
    g_hash_table_unref(net->long_flows);
    rs_pages_free(net->links, net->source.count * sizeof(rs_link_state));
    void *arrays[] = {
        net->fresh_flows.items,   net->eased_links.items,  net->links_with_arrays.items, net->due.items,
        net->reopened.items,      net->settled.items,      net->unsorted_links.items,    net->finishes.entries,
        net->link_levels.entries, net->flow_levels.entries};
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
