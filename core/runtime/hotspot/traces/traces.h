/* Streams that jittop switches on in a JVM, and switches off again: two outputs of VM.log, and a flight recording. */
#pragma once

#include "core/os/tail.h"
#include "core/runtime/hotspot/commands/link.h"
#include "core/runtime/hotspot/traces/commands.h"

typedef struct JtTraces JtTraces;

JtTraces *jt_traces_new(JtLink *link);
/* Switches off all that is on, and gives notice of what it cannot. */
void jt_traces_free(JtTraces *traces);

/* `action` is the one that switches it, and `size` is from jt_trace_size. switch.h has the guards that come first. */
bool jt_traces_switch_on(JtTraces *traces, JtTrace trace, const char *action, double size, GError **error);
bool jt_traces_switch_off(JtTraces *traces, JtTrace trace, GError **error);
/* Switches off what a killed jittop left on, and what the JVM may have started after a request had timed out.
 * It attaches only if it finds something. */
void jt_traces_sweep(JtTraces *traces);

/* Once a look: takes note of the traces that have been stopped for lack of room. */
void jt_traces_review(JtTraces *traces);
/* Ends a log that stays empty while the JVM's count of `compiles` rises, since it would pass for a quiet compiler. */
void jt_traces_check_flow(JtTraces *traces, JtTrace trace, bool had_lines, double compiles);

bool jt_traces_is_on(const JtTraces *traces, JtTrace trace);
/* Whether it is on, and that action has switched it on. */
bool jt_traces_is_on_for(const JtTraces *traces, JtTrace trace, const char *action);
/* Why jittop ended it unasked, as a clause; or NULL. */
const char *jt_traces_ending(const JtTraces *traces, JtTrace trace);
/* Whether the log of compiles has traps too, as it does from JDK 21. */
bool jt_traces_log_traps(const JtTraces *traces);
/* Whether it has ever started a recording while no other was running. */
bool jt_traces_have_started_recorder(const JtTraces *traces);
/* The lines of a log that is on, or NULL. */
JtTail *jt_traces_lines(const JtTraces *traces, JtTrace trace);
