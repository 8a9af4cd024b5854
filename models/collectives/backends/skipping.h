/* The shortcut for a phase whose rounds repeat, such as a ring's. Once steady.h has found the time of a round, most of
 * the remaining rounds become one flow for each of a member's sends. */
#pragma once

#include "models/collectives/backends/execution.h"

/** Whether the rounds of @p phase repeat, so that they are skipped if they reach a steady state. */
bool rs_may_skip_rounds(const rs_execution *shared, const rs_phase *phase);

/** Call this as the member enters each round. @return whether it skips ahead from there, in place of posting the round;
 *  rs_member_count_down() is then called as its flows end. */
bool rs_member_skips(rs_member_state *self);
