/* A rank's spool file, and the numbers that it gives communicators and windows. Threads take turns at all of this. */
#pragma once

#include "traces/recorder/real_mpi.h"
#include "traces/recorder/spool.h"

int64_t rs_log_now(void);

/** @return false if the rank is not to be recorded. */
bool rs_log_open(void);
void rs_log_close(void);

/** Add a number to the list of the next event. */
void rs_log_list(int64_t number);

/** Write @p event with that list. Unless it has an end, it ends now, so that writing it is never taken for the
 *  program's work. */
void rs_log_event(rs_spooled event);

/** Like realloc(), but ends the program if there is no memory. */
void *rs_log_resize(void *memory, size_t bytes);

/* handles.c */

typedef enum rs_handle_kind { RS_COMM_HANDLE, RS_WINDOW_HANDLE, RS_MESSAGE_HANDLE } rs_handle_kind;

typedef struct rs_known_comm {
    int number, size, member;
    bool has_two_sides;
} rs_known_comm;

/** Give @p handle a new number, with the members of @p like. */
rs_known_comm rs_define_handle(rs_handle_kind kind, rs_word handle, rs_word like);

/** A communicator is defined if it is new. Anything else that is not known has the number 0. */
rs_known_comm rs_find_handle(rs_handle_kind kind, rs_word handle);
void rs_remember_handle(rs_handle_kind kind, rs_word handle, rs_known_comm comm);
void rs_forget_handle(rs_handle_kind kind, rs_word handle);

/** List the world's ranks for the members of @p group. @return how many there are. */
int rs_list_group(rs_word group);
