#include "models/collectives/nccl/communicator.h"

static void free_communicator(void *data) {
    rs_nccl_communicator *self = data;
    if (self->channels) g_ptr_array_unref(self->channels);
    rs_layout_free(self->layout);
    g_free(self->entries);
    g_free(self->entry_counts);
    g_free(self->local_rings);
    g_free(self);
}

static int host_of(const rs_nccl_communicator *self, int member) {
    return self->machine->places[self->group->ranks[member]].node;
}

const rs_gpu_nics *rs_member_nics(const rs_nccl_communicator *self, int member) {
    return rs_nccl_nics_of(self->machine, rs_machine_kind(self->machine, self->group->ranks[member]),
                           rs_member_gpu(self, member));
}

static void find_entries(rs_nccl_communicator *self, int node) {
    const int *members = self->layout->members + self->layout->starts[node];
    int *entries = self->entries + self->layout->starts[node], count = 0;
    for (int local_rank = 0; local_rank < rs_layout_local_size(self->layout, node); local_rank++) {
        const rs_gpu_nics *nics = rs_member_nics(self, members[local_rank]);
        int i = 0;
        while (i < count && (host_of(self, members[entries[i]]) != host_of(self, members[local_rank]) ||
                             rs_member_nics(self, members[entries[i]])->mask != nics->mask))
            i++;
        if (i == count || nics->distance < rs_member_nics(self, members[entries[i]])->distance) entries[i] = local_rank;
        count += i == count;
    }
    self->entry_counts[node] = count;
}

/* NCCL never sees a NIC whose cable is dead, so the channels are dealt among the others. @p dead_rails are of no use
 * either. If that would leave the node none, the fabric's fail-over finds a way. */
static void drop_dead_entries(rs_nccl_communicator *self, int node, uint64_t dead_rails) {
    const int *members = self->layout->members + self->layout->starts[node];
    int *entries = self->entries + self->layout->starts[node], count = 0;
    for (int i = 0; i < self->entry_counts[node]; i++) {
        int host = host_of(self, members[entries[i]]);
        uint64_t nics = rs_member_nics(self, members[entries[i]])->mask, dead = rs_nccl_dead_nics(self->machine, host);
        if (nics & ~(dead | dead_rails)) entries[count++] = entries[i];
        if (nics & dead)
            self->machine->lost_nic = (rs_lost_nic){.exists = true, .node = host, .nic = __builtin_ctzll(nics & dead)};
    }
    if (count == 0 || count == self->entry_counts[node]) return;
    self->entry_counts[node] = count;
    self->lacks_nics = true;
}

/* Where channels keep to their rails, a rail that is dead in one node is lost to all. */
static void do_without_dead_nics(rs_nccl_communicator *self) {
    uint64_t dead_rails = 0;
    for (int member = 0; rs_nccl_state_of(self->machine)->keeps_to_rails && member < self->group->size; member++)
        dead_rails |= rs_nccl_dead_nics(self->machine, host_of(self, member));
    for (int node = 0; node < self->layout->nodes; node++) drop_dead_entries(self, node, dead_rails);
}

static rs_nccl_graphs lesser(rs_nccl_graphs a, rs_nccl_graphs b) {
    rs_nccl_graphs least = b.found * b.ring_rate < a.found * a.ring_rate ? b : a;
    least.heads = MIN(a.heads, b.heads);
    least.nvls_rate = MIN(a.nvls_rate, b.nvls_rate);
    least.head_rate = MIN(a.head_rate, b.head_rate);
    return least;
}

/* Every node searches its own topology, and the communicator takes the least that any has found. */
static void search(rs_nccl_communicator *self) {
    const rs_layout *layout = self->layout;
    g_autofree int *gpus = g_new(int, self->group->size);
    rs_nccl_shape before = {0};
    for (int node = 0; node < layout->nodes; node++) {
        const int *members = layout->members + layout->starts[node];
        rs_nccl_shape shape = {.kind = rs_communicator_kind(self, node),
                               .ranks = self->group->size,
                               .nodes = layout->nodes,
                               .local_size = rs_layout_local_size(layout, node),
                               .gpus = gpus,
                               .hosts = 1,
                               .nics = self->entry_counts[node],
                               .min_ctas = self->group->min_ctas,
                               .max_ctas = self->group->max_ctas};
        if (shape.kind == before.kind && shape.local_size == before.local_size && shape.nics == before.nics) continue;
        for (int i = 0; i < shape.local_size; i++) {
            gpus[i] = rs_member_gpu(self, members[i]);
            shape.hosts += i > 0 && host_of(self, members[i]) != host_of(self, members[i - 1]);
        }
        rs_nccl_graphs found = rs_nccl_search(self->machine, &shape);
        self->graphs = node == 0 ? found : lesser(self->graphs, found);
        before = shape;
    }
}

rs_nccl_communicator *rs_nccl_communicator_of(rs_machine *machine, const rs_op *member) {
    rs_group *group = member->group;
    if (group->gpu_model.data) return group->gpu_model.data;
    bool is_nvshmem = member->spec.api == RS_API_NVSHMEM || member->spec.api == RS_API_NVSHMEM_IBGDA;
    rs_api api = is_nvshmem ? member->spec.api : RS_API_NCCL;
    g_autofree int *domains = g_new(int, group->size);
    for (int i = 0; i < group->size; i++) domains[i] = rs_machine_nvlink_domain(machine, group->ranks[i], api);
    rs_nccl_communicator *self = g_new(rs_nccl_communicator, 1);
    *self = (rs_nccl_communicator){.machine = machine,
                                   .group = group,
                                   .api = api,
                                   .layout = rs_layout_new(domains, group->size),
                                   .entries = g_new(int, group->size),
                                   .entry_counts = g_new(int, group->size)};
    for (int node = 0; node < self->layout->nodes; node++) find_entries(self, node);
    if (machine->platform->network.detours && self->layout->nodes > 1) do_without_dead_nics(self);
    search(self);
    group->gpu_model = (rs_attachment){.data = self, .free = free_communicator};
    return self;
}
