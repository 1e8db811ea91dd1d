/* Writes one JVM's offenders to the disk on a thread of its own, in order, so that a slow disk delays no stop. */
#pragma once

#include "plugins/guard/offenders.h"
#include "plugins/guard/plan.h"

typedef enum { JT_NOTE_SUSPECT, JT_NOTE_ACQUITTAL, JT_NOTE_STOPPED } JtNoteKind;

typedef struct JtScribe JtScribe;

/* It borrows all of these. In a dry run it writes nothing. */
JtScribe *jt_scribe_new(const JtGuardPlan *plan, const JtIdentity *target, const JtApplication *application,
                        const JtProcess *process);
/* Waits until all is written. */
void jt_scribe_free(JtScribe *scribe);

void jt_scribe_note(JtScribe *scribe, JtNoteKind kind, const char *method, double growth);
/* Whether some note could not be written. It has told the plan's sink of the first. */
bool jt_scribe_has_failed(const JtScribe *scribe);
