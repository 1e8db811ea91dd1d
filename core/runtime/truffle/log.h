/* What Truffle's TraceSplitting and TraceCompilation write, from version 19 on. Lines may have any prefix. */
#pragma once

#include "core/runtime/jit_event.h"

#define JT_TRUFFLE "truffle"

typedef struct {
    GString *name, *instance, *reason;
    GString *failed;   /* the target of the latest failure */
    bool awaits_cause; /* `opt fail` gives its reason on the next line */
    double splits;     /* the latest split's number */
    unsigned run;      /* the file is appended to, so it can hold several */
    char minute[sizeof "yyyy-MM-ddTHH:mm"];
    double minute_seconds;
} JtTruffleLog;

void jt_truffle_log_init(JtTruffleLog *log);
void jt_truffle_log_clear(JtTruffleLog *log);
/* Whether the line is Truffle's. */
bool jt_truffle_log_line(JtTruffleLog *log, const char *line, const JtJitSink *sink);
