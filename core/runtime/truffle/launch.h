/* What a running process shows in /proc of its Truffle engine. Nothing here touches it. */
#pragma once

#include "core/os/process.h"

/* As its command line has it. An embedder can set any option in its code instead. */
typedef struct {
    char *log_path; /* of its traces; "" for standard error, and NULL if it asks for none */
    bool traces_compiles, traces_splits;
    double cap;        /* engine.MaximumCompilations: INFINITY for none, and NAN if it is not given */
    bool is_embedded;  /* its program is no language's own launcher */
    bool allows_jvmci; /* which a plain JDK needs to compile call targets */
} JtTruffleLaunch;

JtTruffleLaunch jt_truffle_launch_read(const JtProcess *process);
void jt_truffle_launch_clear(JtTruffleLaunch *launch);

/* Whether it has started an engine of 23.1 or later. */
bool jt_truffle_is_loaded(const JtProcess *process);
/* From the name of a jar that it has open, or NULL. */
char *jt_truffle_find_version(const JtProcess *process);
/* The default of engine.MaximumCompilations. INFINITY for a version that has none, and NAN for an unknown version. */
double jt_truffle_usual_cap(const char *version);

/* Opens a `log_path` for reading, if it is a regular file of the process's own user. */
int jt_truffle_log_open(const JtProcess *process, const char *path);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtTruffleLaunch, jt_truffle_launch_clear)
