/* Streams that jittop switches on in a JVM, and switches off again: two outputs of VM.log, and a flight recording. */
#pragma once

#include "core/poll/plugin.h"
#include "core/source/tail.h"

typedef enum { JT_TAP_COMPILES, JT_TAP_INLINING, JT_TAP_RECORDING, JT_TAP_COUNT } JtTap;

typedef struct JtTaps JtTaps;

JtTaps *jt_taps_new(JtSource *source, const struct JtSettings *settings);
/* Switches off all that is on. */
void jt_taps_free(JtTaps *taps);
bool jt_taps_is_on(const JtTaps *taps, JtTap tap);
/* Whether the log of compiles has traps too, as it does from JDK 21. */
bool jt_taps_log_traps(const JtTaps *taps);
/* How many recordings it has started while no other was running. */
int jt_taps_fresh_recordings(const JtTaps *taps);
/* Fails if a recording of jittop's is known to destroy the history of the owner's. */
bool jt_taps_check_history(const JtTaps *taps, GError **error);
/* The lines of a log that is on, or NULL. */
JtTail *jt_taps_lines(const JtTaps *taps, JtTap tap);
/* Switches off what a killed jittop left on. It looks once, and attaches only if it finds something. */
void jt_taps_sweep(JtTaps *taps);

/* The body of the action `action`. Its argument "on" is true or false, and without it the tap is toggled. */
bool jt_taps_switch(JtSample *sample, JtTap tap, const char *action, const json_t *arguments, bool dry_run,
                    JtOutcome *outcome, GError **error);
/* The `exact_label` of a pane whose action switches a log. */
const char *jt_trace_label(const JtSnapshot *snapshot);
