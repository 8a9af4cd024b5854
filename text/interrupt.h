/* What Ctrl-C does, and the signals by which `timeout` and batch systems end a job. The command always dies by the
 * signal, and removes its temporary files first. One that has finished results can put its death off to write them; a
 * second Ctrl-C, or a minute's delay, then ends it all the same. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/** Install the handlers. A signal that the command was started with ignored, as under nohup, stays ignored. */
void rs_catch_interrupts(void);

/** From now on an interrupt is only noted: the caller must watch rs_interrupted(), and stop its work. */
void rs_defer_interrupts(void);

/** Make an interrupt fatal at once again, in a child that has just been forked. */
void rs_reset_interrupts(void);

/** The signal that has arrived, or 0. */
int rs_interrupted(void);

/** If an interrupt has been noted, clean up and die by it. */
void rs_die_if_interrupted(void);

/** For work that cannot watch for interrupts: on one, another thread calls @p rescue while that work goes on, and the
 *  command then dies. This lasts until rs_defer_interrupts(). */
void rs_rescue_on_interrupt(void (*rescue)(void *data), void *data);

/** Hold this while changing anything that the rescue reads. Once a rescue has begun, it never returns. */
GMutexLocker *rs_hold_off_rescue(void);

/** Have an interrupt remove the temporary file or folder at @p path, until it is forgotten. */
void rs_remove_on_interrupt(const char *path);
void rs_forget_temporary(const char *path);

/** Remove them all now. It allocates nothing, so it may be called when memory has run out. */
void rs_remove_temporaries(void);
