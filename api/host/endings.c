/* Says what became of a rank that ended when it should not have. */
#include "api/host/guest.h"

#include <string.h>

void rs_guest_abort(rs_guest *guest) {
    rs_guest_let_earlier_finish(guest);
    rs_guest_fail(guest, guest->latest.request.status & 0xff, "%s: %s", guest->latest.request.call,
                  guest->last_words ? guest->last_words : "");
}

void rs_host_check_attendance(const rs_host *host) {
    if (host->absentee && host->started > 0)
        rs_guest_fail(host->absentee, RS_EXIT_FAILURE, "exited without calling MPI_Init, which other ranks did call");
}

static char *whereabouts(const rs_guest *guest) {
    if (guest->state == RS_GUEST_LAUNCHED) return g_strdup("before MPI_Init");
    return g_strconcat(guest->parked ? "in " : "after ", guest->latest.request.call, NULL);
}

void rs_guest_time_out(const rs_guest *guest) {
    g_autofree char *when = whereabouts(guest);
    rs_guest_fail(guest, RS_EXIT_OVERDUE, "was still running %s when --timeout ran out", when);
}

void rs_guest_judge_ending(rs_guest *guest) {
    rs_ending ending;
    if (guest->latest.request.kind == RS_REQUEST_ABORT) rs_guest_abort(guest);
    if (!rs_process_has_ended(guest->output.process, &ending)) return;
    g_autofree char *when = whereabouts(guest);
    rs_guest_state state = guest->state;
    guest->state = RS_GUEST_GONE;
    if (ending.signal) {
        rs_guest_fail(guest, ending.status, "was killed by signal %d (%s) %s", ending.signal, strsignal(ending.signal),
                      when);
    } else if (state == RS_GUEST_STARTED && (guest->first_api == RS_API_MPI || !ending.status)) {
        rs_guest_fail(guest, ending.status ? ending.status : RS_EXIT_FAILURE,
                      "exited with status %d %s, without calling %s", ending.status, when,
                      guest->host->findings->apis & 1U << RS_API_MPI ? "MPI_Finalize"
                                                                     : "exit() or returning from main()");
    } else if (ending.status) {
        rs_guest_fail(guest, ending.status, "exited with status %d %s", ending.status, when);
    } else if (state == RS_GUEST_LAUNCHED && !guest->host->absentee) {
        guest->host->absentee = guest;
        rs_host_check_attendance(guest->host);
    }
}
