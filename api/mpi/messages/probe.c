/* Probes, and the messages that a matched probe reserves. */
#include "api/mpi/library.h"

typedef struct message {
    rs_object object;
    rs_comm *comm;
    uint64_t context; /* in which it is the only one */
} message;

static void clear_message(void *self) {
    rs_drop(((message *)self)->comm);
}

void rs_predefine_messages(void) {
    rs_predefine(rs_object_new(RS_KIND_MESSAGE, sizeof(message), NULL), (intptr_t)MPI_MESSAGE_NO_PROC, "");
}

static bool probe(int source, int tag, rs_comm *comm, bool only_look, MPI_Message *claim, MPI_Status *status) {
    if (claim) *claim = source == MPI_PROC_NULL ? MPI_MESSAGE_NO_PROC : MPI_MESSAGE_NULL;
    if (source == MPI_PROC_NULL) {
        rs_set_status(status, rs_from_nobody);
        return true;
    }
    rs_message_request wanted = rs_envelope_for((rs_address){comm, source, tag, RS_PROGRAM_PLANE});
    wanted.peek = true;
    wanted.claims = claim != NULL;
    rs_answer answer =
        only_look ? rs_poll_for(wanted) : rs_ask((rs_request){.kind = RS_REQUEST_PROBE, .message = wanted});
    if (!answer.found) return false;
    rs_set_status(status, answer.message);
    if (!claim) return true;
    message *claimed = rs_object_new(RS_KIND_MESSAGE, sizeof *claimed, clear_message);
    claimed->comm = rs_hold(comm);
    claimed->context = answer.context;
    RS_GIVE(claim, claimed);
    return true;
}

void rs_mpi_probe(int source, int tag, rs_comm *comm, MPI_Status *status) {
    probe(source, tag, comm, false, NULL, status);
}

void rs_mpi_iprobe(int source, int tag, rs_comm *comm, int *flag, MPI_Status *status) {
    *flag = probe(source, tag, comm, true, NULL, status);
}

void rs_mpi_mprobe(int source, int tag, rs_comm *comm, MPI_Message *message, MPI_Status *status) {
    probe(source, tag, comm, false, message, status);
}

void rs_mpi_improbe(int source, int tag, rs_comm *comm, int *flag, MPI_Message *message, MPI_Status *status) {
    *flag = probe(source, tag, comm, true, message, status);
}

void rs_mpi_mrecv(void *buf, MPI_Count count, rs_datatype *datatype, MPI_Message *message) {
    struct message *claimed = RS_ARG(MESSAGE, *message);
    rs_buffer data = rs_arg_buffer("buf", buf, count, datatype);
    if (!claimed || rs_failed()) return;
    rs_mpi_request *request = rs_request_new(claimed->comm);
    rs_step *step = rs_add_receive(
        request, data,
        (rs_address){claimed->comm, claimed->comm ? MPI_ANY_SOURCE : MPI_PROC_NULL, MPI_ANY_TAG, RS_PROGRAM_PLANE});
    if (step) {
        step->wire.message.context = claimed->context;
        rs_take_back(claimed);
    }
    *message = MPI_MESSAGE_NULL;
    rs_submit(request);
}
