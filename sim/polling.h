/* Polls: calls that look for news and return, such as MPI_Test. News for a rank is the end of one of its operations,
 * an unexpected message, or an access to its memory. A poll ends after the other events of its last instant, and so
 * sees them.
 *
 * An open-ended poll stands for a loop of them. At the end of each, the front end's `prolong` gives the end of the
 * next, or closes the loop, or gives RS_NEVER if the loop is steady: certain to go on unchanged until there is news.
 * It is then asked again when news comes. */
#pragma once

#include "sim/engine.h"

/** Something has happened that @p rank could be polling for. @p news is the path that led to it. */
void rs_poll_interrupt(rs_engine *engine, int rank, const rs_path *news);

/** Have a steady loop of @p rank go on, although there is no news. */
void rs_poll_rouse(rs_engine *engine, int rank);

/** How often there has been news for @p rank. */
uint32_t rs_poll_news_count(const rs_engine *engine, int rank);

/** For `prolong`: no rank gets news before this time. Whatever a rank does takes @p lookahead to reach another. */
rs_time rs_poll_horizon(const rs_engine *engine, rs_time lookahead);

/** Without news, the loop of @p rank, which has just begun a poll, is certain to go on until @p time. */
void rs_poll_promise(rs_engine *engine, int rank, rs_time time);

/** For `prolong`: a horizon that takes all loops at their promises. It is 0 unless it is much later than now. */
rs_time rs_poll_promised_horizon(rs_engine *engine);

/** For `prolong`, of a rank whose memory nobody can access: before this time, none of its operations ends and no
 *  message comes from @p source, unless that is NULL. It is often later than the horizon, and 0 if it is not known. */
rs_time rs_poll_own_horizon(const rs_engine *engine, int rank, const int *source);

/** When there was last news for any rank. */
rs_time rs_last_news(const rs_engine *engine);

/** Whether nothing is left to happen but polls that have so far been in vain. It takes time for each lane. */
bool rs_only_pollers_left(const rs_engine *engine);
