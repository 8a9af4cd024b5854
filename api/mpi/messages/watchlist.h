/* A program that waits for any of n requests, n times over, would have us look at n^2 handles. So the library remembers
 * the last long array that it was given, and keeps the places of the requests that have ended in a heap. It compares
 * the array with its copy only when the program may have put a request there that it does not know of. */
#pragma once

#include "api/mpi/messages/request.h"

enum { RS_SHORTEST_WATCHED_ARRAY = 64, RS_NONE_ENDED = -1, RS_NONE_PENDING = -2 };

/** The index of a request in @p handles that has ended, which the caller must retire; or one of the two above. The
 *  second is also given if the call fails. */
int rs_watchlist_take(const MPI_Request *handles, int count);

/* What becomes of any request. */
void rs_watchlist_note_end(const rs_mpi_request *request);
void rs_watchlist_forget(rs_mpi_request *request);
