/* The state of one rank's conversion, shared by the files that handle its events. */
#pragma once

#include "traces/formats/calls.h"
#include "traces/otf2/archive.h"
#include "traces/poll_series.h"

typedef struct rs_otf2_thread {
    int depth; /* of MPI calls */
    rs_time entered;
    int label;
    bool has_records;
    int64_t send; /* the ordinal of one that the call must wait for, or -1 */
} rs_otf2_thread;

/* Polls with no record of success: the first since any other call, and the stretch that has not been written. */
typedef struct rs_otf2_polls {
    bool is_open;
    rs_time first, begin, end;
    rs_spin spin; /* that the stretch ends with */
} rs_otf2_polls;

typedef struct rs_otf2_rank {
    rs_otf2_archive *archive;
    rs_catalogue *catalogue;
    int rank;
    rs_calls calls;
    rs_otf2_thread *threads;
    int threads_in_calls;
    int64_t events;
    rs_time last_time;
    rs_otf2_polls polls;
    GHashTable *labels;    /* by region */
    GHashTable *surplus;   /* see survey.c; NULL unless requests have no records of their ends */
    GArray *open_requests; /* then: their ordinals */
    GError **error;
} rs_otf2_rank;

/** From the start of the recorded run. */
rs_time rs_otf2_time(const rs_otf2_rank *self, OTF2_TimeStamp tick);

/** Count a record, which belongs to the call that its thread is in. */
rs_otf2_thread *rs_otf2_record(rs_otf2_rank *self, OTF2_LocationRef location, OTF2_TimeStamp tick);

/** The name of the call that the last record belongs to; "" if it is in none. */
static inline const char *rs_otf2_current_call(const rs_otf2_rank *self) {
    return self->catalogue->labels->pdata[self->calls.like.label];
}

/** Stop the reading, because a record names a @p what of that @p number and there is none. */
OTF2_CallbackCode rs_otf2_refuse(const rs_otf2_rank *self, const char *what, uint64_t number);

/** Put the rank and the context into @p step. @return false after rs_otf2_refuse(). */
bool rs_otf2_address(const rs_otf2_rank *self, OTF2_CommRef comm, uint32_t peer, rs_trace_step *step);

/** Put the group and the member into @p step. @return false if the collective is to be left out. */
bool rs_otf2_membership(const rs_otf2_rank *self, OTF2_CommRef comm, rs_trace_step *step);

void rs_otf2_want_messages(OTF2_GlobalEvtReaderCallbacks *callbacks);
void rs_otf2_want_collectives(OTF2_GlobalEvtReaderCallbacks *callbacks);
void rs_otf2_want_windows(OTF2_GlobalEvtReaderCallbacks *callbacks);

/* survey.c */

/** @return how many more messages are sent than received with each envelope.
 *  NULL if requests do have ends, or with an error. */
GHashTable *rs_otf2_survey(rs_otf2_archive *archive, GError **error);

/** Whether no record says who received this message of @p sender. It is then counted as received. */
bool rs_otf2_take_surplus(GHashTable *surplus, int sender, const rs_trace_step *send);
