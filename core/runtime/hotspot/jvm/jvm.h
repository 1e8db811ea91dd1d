/* A local JVM as it can be read without its help: its mappings, hsperfdata and threads. */
#pragma once

#include "core/runtime/hotspot/jvm/compiler_threads.h"
#include "core/runtime/hotspot/jvm/perfdata.h"

typedef struct {
    JtProcess *process; /* borrowed */
    bool denied;        /* its mappings and files are closed to this user */
    bool openj9;
    bool tmp_is_known;     /* its hsperfdata has shown which temporary folder it uses */
    char *library;         /* libjvm.so as the process sees it; NULL until it is loaded, and when denied */
    JtPerfData *counters;  /* as of the last refresh, or NULL */
    GError *counter_error; /* why they are NULL */
    JtCompilerThreads *compilers;
    int counter_file;
} JtJvm;

/* NULL if the process is no JVM. A `java` launcher that has not yet loaded one counts as one. */
JtJvm *jt_jvm_open(JtProcess *process);
void jt_jvm_free(JtJvm *jvm);

/* Reads the counters again; jt_jvm_refresh also reads the compiler threads. */
void jt_jvm_refresh_counters(JtJvm *jvm);
void jt_jvm_refresh(JtJvm *jvm);

char *jt_jvm_name(const JtJvm *jvm);
/* Such as "21.0.10" or "1.8.0_472", or NULL. */
char *jt_jvm_version(const JtJvm *jvm);

/* 8 for "1.8.0_472" and 21 for "21.0.10"; 0 if unknown. */
int jt_java_release(const char *version);
