#include "lab.h"

/* A rendezvous moves only once the receiver has seen its announcement, in some MPI call. */
static void update_interior_and_poll(MPI_Request *receives) {
    for (int strip = 0, arrived = 0; strip < STRIPS; strip++) {
        update_strip(strip);
        if (!arrived) MPI_Testall(SIDES, receives, &arrived, MPI_STATUSES_IGNORE);
    }
}

void step(const side *sides) {
    MPI_Request receives[SIDES], sends[SIDES];
    for (const side *s = sides; s < sides + SIDES; s++)
        MPI_Isend(s->edge, s->count, MPI_UNSIGNED, s->neighbour, s->send_tag, MPI_COMM_WORLD, &sends[s - sides]);
    for (const side *s = sides; s < sides + SIDES; s++)
        MPI_Irecv(s->halo, s->count, MPI_UNSIGNED, s->neighbour, s->receive_tag, MPI_COMM_WORLD, &receives[s - sides]);
    update_interior_and_poll(receives);
    MPI_Waitall(SIDES, receives, MPI_STATUSES_IGNORE);
    update_edges();
    MPI_Waitall(SIDES, sends, MPI_STATUSES_IGNORE);
}
