#include "api/mpi/messages/watchlist.h"

#include "api/mpi/library.h"

#include <string.h>

static struct {
    MPI_Request *handles; /* as they were */
    rs_mpi_request **requests;
    int count, capacity;
    int watched;    /* the requests among them */
    int last_taken; /* where the program is most likely to put a new one */
    int pending;    /* where one was last seen under way */
    int *ended;     /* a heap, with the least index first; some entries are out of date */
    int ended_count, ended_capacity;
} list;

static void push_ended(int index) {
    if (list.ended_count == list.ended_capacity) {
        list.ended_capacity = 2 * list.ended_capacity + RS_SHORTEST_WATCHED_ARRAY;
        list.ended = rs_reallocate(list.ended, (size_t)list.ended_capacity, sizeof *list.ended);
    }
    int at = list.ended_count++;
    for (; at > 0 && list.ended[(at - 1) / 2] > index; at = (at - 1) / 2) list.ended[at] = list.ended[(at - 1) / 2];
    list.ended[at] = index;
}

static int pop_ended(void) {
    int least = list.ended[0], last = list.ended[--list.ended_count], at = 0;
    for (int child; (child = 2 * at + 1) < list.ended_count; at = child) {
        if (child + 1 < list.ended_count && list.ended[child + 1] < list.ended[child]) child++;
        if (list.ended[child] >= last) break;
        list.ended[at] = list.ended[child];
    }
    list.ended[at] = last;
    return least;
}

void rs_watchlist_note_end(const rs_mpi_request *request) {
    if (!request->watched_at) return;
    /* A program that goes on to wait in other ways would let the heap grow for ever. */
    if (list.ended_count > 2 * list.count) {
        while (list.count > 0) rs_watchlist_forget(list.requests[--list.count]);
        list.ended_count = 0;
        return;
    }
    push_ended(request->watched_at - 1);
}

void rs_watchlist_forget(rs_mpi_request *request) {
    if (!request || !request->watched_at) return;
    list.requests[request->watched_at - 1] = NULL;
    list.handles[request->watched_at - 1] = MPI_REQUEST_NULL;
    list.watched--;
    request->watched_at = 0;
}

static void update(const MPI_Request *handles, int index) {
    if (handles[index] == list.handles[index]) return;
    rs_watchlist_forget(list.requests[index]);
    rs_mpi_request *request =
        handles[index] == MPI_REQUEST_NULL ? NULL : rs_arg(RS_KIND_REQUEST, "request", (intptr_t)handles[index]);
    if (!request) return;
    rs_watchlist_forget(request);
    list.requests[index] = request;
    list.handles[index] = handles[index];
    list.watched++;
    request->watched_at = index + 1;
    if (request->active && request->pending == 0) push_ended(index);
}

static void resize(int count) {
    while (list.count > count) rs_watchlist_forget(list.requests[--list.count]);
    if (count > list.capacity) {
        list.capacity = count + count / 2;
        list.handles = rs_reallocate(list.handles, (size_t)list.capacity, sizeof(MPI_Request));
        list.requests = rs_reallocate(list.requests, (size_t)list.capacity, sizeof(rs_mpi_request *));
    }
    for (; list.count < count; list.count++) {
        list.handles[list.count] = MPI_REQUEST_NULL;
        list.requests[list.count] = NULL;
    }
}

static void update_all(const MPI_Request *handles) {
    enum { AT_ONCE = 256 };
    for (int first = 0; first < list.count; first += AT_ONCE) {
        int end = (int)rs_min(first + AT_ONCE, list.count);
        if (memcmp(handles + first, list.handles + first, (size_t)(end - first) * sizeof(MPI_Request)) == 0) continue;
        for (int index = first; index < end; index++) update(handles, index);
    }
}

/* An entry that turns out to have moved makes us look at the whole array. */
static int take_ended(const MPI_Request *handles) {
    while (list.ended_count > 0 && !rs_failed()) {
        int index = pop_ended();
        const rs_mpi_request *request = index < list.count ? list.requests[index] : NULL;
        if (!request || !request->active || request->pending > 0) continue;
        if (handles[index] == list.handles[index]) return list.last_taken = index;
        update_all(handles);
    }
    return RS_NONE_ENDED;
}

static bool finds_pending(const MPI_Request *handles) {
    for (int turn = 0; turn < list.count && list.watched > 0; turn++, list.pending++) {
        const rs_mpi_request *request = list.requests[list.pending %= list.count];
        if (request && request->pending > 0 && !request->generalized)
            return handles[list.pending] == list.handles[list.pending];
    }
    return false;
}

int rs_watchlist_take(const MPI_Request *handles, int count) {
    resize(count);
    if (list.last_taken < count) update(handles, list.last_taken);
    int index = take_ended(handles);
    if (index >= 0) return index;
    if (list.watched == rs_count_handles(RS_KIND_REQUEST) && finds_pending(handles)) return RS_NONE_ENDED;
    update_all(handles);
    index = take_ended(handles);
    return index >= 0 || (!rs_failed() && finds_pending(handles)) ? index : RS_NONE_PENDING;
}
