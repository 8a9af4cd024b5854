/* Where the threads of a warp, a block or a grid meet. Threads that have ended are not waited for. */
#include "api/cuda/kernels/grid.h"

static rs_grid *running_grid(void) {
    if (!rs_the_grid) ranksim_cuda_fail("the host has called a function that only a kernel's threads can");
    return rs_the_grid;
}

void rs_block_release(rs_block *block) {
    for (rs_thread *thread = block->barrier.first, *next = NULL; thread; thread = next) {
        next = thread->next;
        thread->result.value = block->votes;
        rs_thread_enqueue(&block->ready, thread);
    }
    block->barrier.first = NULL;
    block->at_barrier = block->votes = 0;
    block->waits_for_grid = false;
}

int ranksim_cuda_block_barrier(int vote) {
    rs_grid *grid = running_grid();
    rs_thread *self = grid->thread;
    grid->block->at_barrier++;
    grid->block->votes += (uint32_t)vote;
    rs_thread_suspend(&grid->block->barrier);
    return (int)self->result.value;
}

void ranksim_cuda_grid_barrier(void) {
    rs_grid *grid = running_grid();
    if (!grid->launch->shape.cooperative)
        ranksim_cuda_fail("the grid cannot synchronise, since it was not launched with cudaLaunchCooperativeKernel");
    grid->block->waits_for_grid = true;
    ranksim_cuda_block_barrier(0);
}

/* The lanes that are meeting with this mask. */
static uint32_t party_of(const rs_warp *warp, const rs_thread *lanes, uint32_t mask) {
    uint32_t party = 0;
    for (uint32_t rest = warp->meeting; rest; rest &= rest - 1)
        if (lanes[__builtin_ctz(rest)].warp_mask == mask) party |= rest & -rest;
    return party;
}

static void release_party(rs_block *block, rs_warp *warp, rs_thread *lanes, uint32_t party) {
    uint32_t ballot = 0;
    for (uint32_t rest = party; rest; rest &= rest - 1)
        if (lanes[__builtin_ctz(rest)].offered) ballot |= rest & -rest;
    for (uint32_t rest = party; rest; rest &= rest - 1) {
        rs_thread *lane = &lanes[__builtin_ctz(rest)];
        bool has_source = lane->source_lane < RS_WARP && party >> lane->source_lane & 1;
        lane->result =
            (ranksim_warp_result){has_source ? lanes[lane->source_lane].offered : lane->offered, party, ballot};
        rs_thread_enqueue(&block->ready, lane);
    }
    warp->meeting &= ~party;
}

ranksim_warp_result ranksim_cuda_meet_warp(uint32_t mask, uint64_t value, unsigned source_lane) {
    rs_grid *grid = running_grid();
    rs_block *block = grid->block;
    rs_thread *self = grid->thread;
    uint32_t number = (uint32_t)(self - block->threads);
    rs_warp *warp = &block->warps[number / RS_WARP];
    rs_thread *lanes = self - number % RS_WARP;
    self->warp_mask = mask;
    self->offered = value;
    self->source_lane = source_lane;
    warp->meeting |= 1U << number % RS_WARP;
    uint32_t expected = mask & ~warp->ended;
    if (mask && !(expected & ~warp->meeting) && !(expected & ~party_of(warp, lanes, mask)))
        release_party(block, warp, lanes, party_of(warp, lanes, mask));
    rs_thread_suspend(NULL);
    return self->result;
}

/* With @p by_force, a party goes even though it has named lanes that wait somewhere else in the block. */
static bool unstick_warp(rs_block *block, rs_warp *warp, rs_thread *lanes, bool by_force) {
    for (uint32_t rest = warp->meeting; rest;) {
        uint32_t mask = lanes[__builtin_ctz(rest)].warp_mask, party = party_of(warp, lanes, mask);
        if (!(mask & ~warp->ended & ~party) || (by_force && !warp->stalled)) {
            release_party(block, warp, lanes, party);
            return true;
        }
        rest &= ~party;
    }
    return false;
}

bool rs_block_unstick(const rs_grid *grid, rs_block *block) {
    if (block->alive == 0) return false;
    if (block->at_barrier == block->alive) {
        if (block->waits_for_grid) return false;
        rs_block_release(block);
        return true;
    }
    bool released = false;
    for (uint32_t first = 0; first < grid->block_threads; first += RS_WARP) {
        rs_warp *warp = &block->warps[first / RS_WARP];
        released |= unstick_warp(block, warp, block->threads + first, false) ||
                    unstick_warp(block, warp, block->threads + first, true);
    }
    return released;
}
