/* What Truffle's TraceSplitting, SplittingTraceEvents and TraceCompilation write, from version 19 on. Lines may have
 * any prefix. */
#pragma once

#include "core/runtime/guest.h"

typedef struct {
    GString *name, *instance, *reason, *source;
    GString *failed;   /* the target of the latest failure */
    GString *node;     /* the class of the latest that turned polymorphic */
    bool awaits_cause; /* `opt fail` gives its reason on the next line */
    double splits;     /* the latest split's number */
    unsigned run;      /* the file is appended to, so it can hold several */
    double time;       /* of this run's latest line that had one, or NAN */
    bool is_utc;       /* that time is in seconds since 1970, and not on the monotonic clock */
    bool has_split;    /* since that line */
    char minute[sizeof "yyyy-MM-ddTHH:mm"];
    double minute_seconds;
} JtTruffleLog;

extern const JtOrigin jt_from_truffle_log;

void jt_truffle_log_init(JtTruffleLog *log);
void jt_truffle_log_clear(JtTruffleLog *log);
/* Whether the line is Truffle's. */
bool jt_truffle_log_line(JtTruffleLog *log, const char *line, const JtJitSink *sink);
/* Tells that the splits so far were made by `time`, which is on the log's clock. */
void jt_truffle_log_reach(JtTruffleLog *log, double time, const JtJitSink *sink);
