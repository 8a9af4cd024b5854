/* The collectives that only move data. */
#include "api/mpi/library.h"

static const rs_blocks none;

static void check_own_block(rs_buffer own, const rs_blocks *all, const rs_comm *comm) {
    MPI_Count expected = rs_bytes(rs_block(all, comm->local->me));
    if (all->count > 0 && rs_bytes(own) != expected)
        rs_fail(MPI_ERR_TRUNCATE,
                "this rank's own block is %lld B by one count and %lld B by the other; they must agree",
                (long long)rs_bytes(own), (long long)expected);
}

/* On an intercommunicator. The blocks are for all the remote ranks, or just for the one that is @p first. */
static void exchange_across(rs_comm *comm, int first, rs_blocks out, rs_blocks in) {
    rs_mpi_request *request = rs_collective_request_new(comm);
    for (int i = 0; i < in.count; i++)
        rs_add_receive(request, rs_block(&in, i), rs_collective_address(comm, first + i, 0));
    for (int turn = 0; turn < out.count; turn++) {
        int i = (comm->local->me + turn) % out.count; /* so that not everyone starts on the same rank */
        rs_add_send(request, rs_block(&out, i), rs_collective_address(comm, first + i, 0));
    }
    rs_submit(request);
}

void rs_mpi_barrier(rs_comm *comm) {
    rs_submit_collective(comm, (rs_collective_call){.kind = RS_BARRIER});
}

void rs_mpi_bcast(void *buffer, MPI_Count count, rs_datatype *datatype, int root, rs_comm *comm) {
    bool across = rs_is_intercomm(comm), takes_part = !across || root != MPI_PROC_NULL;
    rs_buffer data = rs_arg_buffer("buffer", buffer, takes_part ? count : 0, datatype);
    rs_collective_call call = {.kind = RS_BCAST, .root = across ? 0 : root, .bytes = rs_bytes(data)};
    *(rs_is_root(comm, root) ? &call.input : &call.output) = data;
    rs_mpi_request *request = rs_collective_request_new(comm);
    if (across && takes_part) rs_narrow_to_root(request, root);
    if (takes_part) rs_add_collective(request, call);
    rs_submit(request);
}

/* The side of a scatter or gather that is one block on each rank. */
typedef struct single {
    const char *name;
    const void *address;
    MPI_Count count;
    MPI_Datatype type;
} single;

static rs_buffer buffer_of(single own) {
    return rs_raw_buffer(own.name, own.address, own.count, own.type);
}

static void move_across(rs_collective_call call, single own, const rs_blocks *all, rs_comm *comm) {
    bool to_all = call.kind == RS_ALLGATHER;
    rs_blocks alone = call.root < 0 ? none : rs_repeated_block(buffer_of(own), to_all ? comm->peers->size : 1);
    bool scatters = call.kind == RS_SCATTER;
    exchange_across(comm, (int)rs_max(call.root, 0), scatters ? *all : alone, scatters ? alone : *all);
}

/* A scatter, gather or allgather, as @p call says. */
static void move(rs_collective_call call, single own, rs_blocks all, rs_comm *comm) {
    if (rs_is_intercomm(comm)) {
        move_across(call, own, &all, comm);
        return;
    }
    bool in_place = all.count > 0 && own.address == MPI_IN_PLACE, scatters = call.kind == RS_SCATTER;
    rs_buffer in_all = rs_block(&all, comm->local->me), block = in_place ? in_all : buffer_of(own);
    check_own_block(block, &all, comm);
    if (!in_place) rs_check_not_aliased(block, in_all);
    call.input = scatters ? rs_joined(&all) : block;
    call.output = !scatters ? rs_joined(&all) : in_place ? (rs_buffer){0} : block;
    call.bytes = rs_bytes(block);
    call.blocks = &all;
    rs_submit_collective(comm, call);
}

static rs_blocks for_each_peer(single first, const rs_comm *comm) {
    return rs_equal_blocks(buffer_of(first), comm->peers->size);
}

void rs_mpi_scatter(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount,
                    MPI_Datatype recvtype, int root, rs_comm *comm) {
    rs_blocks all =
        rs_is_root(comm, root) ? for_each_peer((single){"sendbuf", sendbuf, sendcount, sendtype}, comm) : none;
    move((rs_collective_call){.kind = RS_SCATTER, .root = root}, (single){"recvbuf", recvbuf, recvcount, recvtype}, all,
         comm);
}

void rs_mpi_scatterv(const void *sendbuf, rs_numbers sendcounts, rs_numbers displs, MPI_Datatype sendtype,
                     void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root, rs_comm *comm) {
    rs_block_list list = {sendbuf, sendcounts, displs, sendtype, NULL};
    rs_blocks all = rs_is_root(comm, root) ? rs_uneven_blocks("sendbuf", list, comm->peers->size) : none;
    move((rs_collective_call){.kind = RS_SCATTER, .root = root, .uneven = true},
         (single){"recvbuf", recvbuf, recvcount, recvtype}, all, comm);
}

void rs_mpi_gather(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount,
                   MPI_Datatype recvtype, int root, rs_comm *comm) {
    rs_blocks all =
        rs_is_root(comm, root) ? for_each_peer((single){"recvbuf", recvbuf, recvcount, recvtype}, comm) : none;
    move((rs_collective_call){.kind = RS_GATHER, .root = root}, (single){"sendbuf", sendbuf, sendcount, sendtype}, all,
         comm);
}

void rs_mpi_gatherv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                    rs_numbers recvcounts, rs_numbers displs, MPI_Datatype recvtype, int root, rs_comm *comm) {
    rs_block_list list = {recvbuf, recvcounts, displs, recvtype, NULL};
    rs_blocks all = rs_is_root(comm, root) ? rs_uneven_blocks("recvbuf", list, comm->peers->size) : none;
    move((rs_collective_call){.kind = RS_GATHER, .root = root, .uneven = true},
         (single){"sendbuf", sendbuf, sendcount, sendtype}, all, comm);
}

void rs_mpi_allgather(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                      MPI_Count recvcount, MPI_Datatype recvtype, rs_comm *comm) {
    rs_blocks all = for_each_peer((single){"recvbuf", recvbuf, recvcount, recvtype}, comm);
    move((rs_collective_call){.kind = RS_ALLGATHER}, (single){"sendbuf", sendbuf, sendcount, sendtype}, all, comm);
}

void rs_mpi_allgatherv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                       rs_numbers recvcounts, rs_numbers displs, MPI_Datatype recvtype, rs_comm *comm) {
    rs_blocks all =
        rs_uneven_blocks("recvbuf", (rs_block_list){recvbuf, recvcounts, displs, recvtype, NULL}, comm->peers->size);
    move((rs_collective_call){.kind = RS_ALLGATHER, .uneven = true}, (single){"sendbuf", sendbuf, sendcount, sendtype},
         all, comm);
}

void rs_transpose(rs_comm *comm, const rs_blocks *out, const rs_blocks *in) {
    if (rs_is_intercomm(comm)) {
        if (out == in) rs_fail(MPI_ERR_BUFFER, "sendbuf cannot be MPI_IN_PLACE on an intercommunicator");
        exchange_across(comm, 0, *out, *in);
        return;
    }
    rs_buffer own = rs_block(out, comm->local->me);
    check_own_block(own, in, comm);
    if (out != in) rs_check_not_aliased(own, rs_block(in, comm->local->me));
    rs_submit_collective(comm, (rs_collective_call){.kind = RS_ALLTOALL,
                                                    .bytes = rs_bytes(own),
                                                    .uneven = out->uneven != NULL,
                                                    .blocks = out,
                                                    .incoming = in,
                                                    .input = rs_joined(out),
                                                    .output = rs_joined(in)});
}

void rs_mpi_alltoall(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                     MPI_Count recvcount, MPI_Datatype recvtype, rs_comm *comm) {
    rs_blocks out =
        sendbuf == MPI_IN_PLACE ? none : for_each_peer((single){"sendbuf", sendbuf, sendcount, sendtype}, comm);
    rs_blocks in = for_each_peer((single){"recvbuf", recvbuf, recvcount, recvtype}, comm);
    rs_transpose(comm, sendbuf == MPI_IN_PLACE ? &in : &out, &in);
}

static void transpose_lists(rs_block_list sent, rs_block_list received, rs_comm *comm) {
    rs_blocks out = sent.address == MPI_IN_PLACE ? none : rs_uneven_blocks("sendbuf", sent, comm->peers->size);
    rs_blocks in = rs_uneven_blocks("recvbuf", received, comm->peers->size);
    rs_transpose(comm, sent.address == MPI_IN_PLACE ? &in : &out, &in);
}

void rs_mpi_alltoallv(const void *sendbuf, rs_numbers sendcounts, rs_numbers sdispls, MPI_Datatype sendtype,
                      void *recvbuf, rs_numbers recvcounts, rs_numbers rdispls, MPI_Datatype recvtype, rs_comm *comm) {
    transpose_lists((rs_block_list){sendbuf, sendcounts, sdispls, sendtype, NULL},
                    (rs_block_list){recvbuf, recvcounts, rdispls, recvtype, NULL}, comm);
}

void rs_mpi_alltoallw(const void *sendbuf, rs_numbers sendcounts, rs_numbers sdispls, const MPI_Datatype sendtypes[],
                      void *recvbuf, rs_numbers recvcounts, rs_numbers rdispls, const MPI_Datatype recvtypes[],
                      rs_comm *comm) {
    transpose_lists((rs_block_list){sendbuf, sendcounts, sdispls, MPI_DATATYPE_NULL, sendtypes},
                    (rs_block_list){recvbuf, recvcounts, rdispls, MPI_DATATYPE_NULL, recvtypes}, comm);
}
