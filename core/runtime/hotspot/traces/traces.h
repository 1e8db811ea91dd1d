/* Streams that jittop switches on in a JVM, and switches off again: two outputs of VM.log, and a flight recording. */
#pragma once

#include "core/collect/plugin.h"
#include "core/os/tail.h"
#include "core/runtime/hotspot/traces/commands.h"

typedef struct JtTaps JtTaps;

JtTaps *jt_taps_new(JtSource *source, const struct JtSettings *settings);
/* Switches off all that is on, and gives notice of what it cannot. */
void jt_taps_free(JtTaps *taps);

/* `size` is from jt_tap_size. tap_action.h has the guards that come first. */
bool jt_taps_switch_on(JtTaps *taps, JtTap tap, double size, GError **error);
bool jt_taps_switch_off(JtTaps *taps, JtTap tap, GError **error);
/* Switches off what a killed jittop left on, and what the JVM may have started after a request had timed out.
 * It attaches only if it finds something. */
void jt_taps_sweep(JtTaps *taps);

/* Once a sample: takes note of the taps that have been stopped for lack of room. */
void jt_taps_review(JtTaps *taps);
/* Ends a log that stays empty while the JVM's count of `compiles` rises, since it would pass for a quiet compiler. */
void jt_taps_check_flow(JtTaps *taps, JtTap tap, bool had_lines, double compiles);

bool jt_taps_is_on(const JtTaps *taps, JtTap tap);
/* Why jittop ended it unasked, as a clause; or NULL. */
const char *jt_taps_ending(const JtTaps *taps, JtTap tap);
/* Whether the log of compiles has traps too, as it does from JDK 21. */
bool jt_taps_log_traps(const JtTaps *taps);
/* How many recordings it has started while no other was running. */
int jt_taps_fresh_recordings(const JtTaps *taps);
/* The lines of a log that is on, or NULL. */
JtTail *jt_taps_lines(const JtTaps *taps, JtTap tap);
