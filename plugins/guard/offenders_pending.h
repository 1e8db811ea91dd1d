/* Notes on compiles whose process may still be alive. A reader that can see the process asks /proc. One in another
 * container or on another host cannot, so the guard that wrote the note holds its file for as long as it lives. */
#pragma once

#include "core/os/process.h"
#include "plugins/guard/offenders_entry.h"

/* A note of this moment on a compile in a process. */
JtOffender *jt_pending_note_new(const JtApplication *application, const JtProcess *process, const char *method,
                                GError **error);
/* Keeps the descriptor that wrote a note. It takes over both. */
void jt_pending_hold(JtOffender *note, int fd);
void jt_pending_release(const JtOffender *note);
/* Releases the notes whose process has ended. */
void jt_pending_release_ended(void);

/* Whether an entry is a note that does not count yet. */
bool jt_offender_is_pending(const JtOffender *offender, int directory);
