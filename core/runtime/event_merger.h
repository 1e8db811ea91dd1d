/* Gathers a target's JIT events from every origin, puts them on one clock, and tells each once. */
#pragma once

#include "core/model/activity.h"
#include "core/runtime/hotspot/traces/traces.h"

/* What a plugin may know of the events so far. */
typedef struct JtHeard {
    JtClock clock;
    unsigned origins, kinds; /* a bit for each that has been heard */
    JtTaps *taps;
    bool recording; /* a running flight recording is being read */
    bool ringless;  /* the JVM keeps no rings of events, so its counters are sampled */
    bool follows_truffle;
    char *truffle_log; /* as jt_truffle_log_path gives it */
    char *options;     /* the JVM's, parted by blanks, or NULL if unknown */
} JtHeard;

/* What a running target is asked for only while a pane needs it. */
typedef enum { JT_HEAR_RINGS = 1, JT_HEAR_FILES = 2 } JtHearing;

typedef struct JtIntake JtIntake;

JtIntake *jt_intake_new(JtSource *source, const struct JtSettings *settings);
void jt_intake_free(JtIntake *intake);
const JtHeard *jt_intake_heard(const JtIntake *intake);
/* Starts a sample, and reads a file or the logs that are being followed. Events go to `sink`, which must last for the
 * sample, and so do the lines of a file that hold none. */
bool jt_intake_begin(JtIntake *intake, JtSample *sample, const JtJitSink *sink, JtLineReader other_lines,
                     GError **error);
bool jt_intake_hear(JtIntake *intake, JtSample *sample, unsigned hearings, GError **error);
