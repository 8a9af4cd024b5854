#include "lab.h"

void step(const side *sides) {
    MPI_Request receives[SIDES], sends[SIDES];
    for (const side *s = sides; s < sides + SIDES; s++)
        MPI_Isend(s->edge, s->count, MPI_UNSIGNED, s->neighbour, s->send_tag, MPI_COMM_WORLD, &sends[s - sides]);
    for (const side *s = sides; s < sides + SIDES; s++)
        MPI_Irecv(s->halo, s->count, MPI_UNSIGNED, s->neighbour, s->receive_tag, MPI_COMM_WORLD, &receives[s - sides]);
    update_interior();
    MPI_Waitall(SIDES, receives, MPI_STATUSES_IGNORE);
    update_edges();
    MPI_Waitall(SIDES, sends, MPI_STATUSES_IGNORE);
}
