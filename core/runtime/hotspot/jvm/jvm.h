/* A local JVM as it can be read without its help: its mappings, hsperfdata, threads and memory. */
#pragma once

#include "core/runtime/hotspot/jvm/compiler_threads.h"
#include "core/runtime/hotspot/jvm/perfdata.h"
#include "core/runtime/hotspot/memory/vm.h"

typedef struct {
    JtProcess *process; /* borrowed */
    bool denied;        /* its mappings and files are closed to this user */
    bool openj9;
    bool tmp_is_known;     /* its hsperfdata has shown which temporary folder it uses */
    char *library;         /* libjvm.so as the process sees it; NULL until it is loaded, and when denied */
    JtPerfData *counters;  /* as of the last refresh, or NULL */
    GError *counter_error; /* why they do not come from its hsperfdata file */
    JtCompilerThreads *compilers;
    int counter_file;

    JtAddress library_start;
    JtVm *vm;             /* NULL until its memory has been opened */
    JtPeeker *peeker;     /* for the thread that uses this struct */
    GError *memory_error; /* why opening it failed */
    bool reads_memory;    /* it is open, and may be read now */
} JtJvm;

/* NULL if the process is no JVM. A `java` launcher that has not yet loaded one counts as one. */
JtJvm *jt_jvm_open(JtProcess *process);
void jt_jvm_free(JtJvm *jvm);

/* Sets whether its memory may be read, and opens that at the first time. */
void jt_jvm_allow_memory(JtJvm *jvm, bool allowed, JtDeadline deadline);
/* The value of a boolean -XX flag: 1, 0, or NAN while its memory is not read. */
double jt_jvm_flag(const JtJvm *jvm, const char *name);

/* Reads the counters again; jt_jvm_refresh also reads the compiler threads. */
void jt_jvm_refresh_counters(JtJvm *jvm);
void jt_jvm_refresh(JtJvm *jvm);

/* How many of its compiles have failed; NAN without counters. */
static inline double jt_jvm_total_bailouts(const JtJvm *jvm)
{
    return jt_perfdata_number(jvm->counters, "sun.ci.totalBailouts");
}

/* A JVM adds some, such as its version, only at the end of its start. */
bool jt_jvm_has_all_counters(const JtJvm *jvm);
char *jt_jvm_name(const JtJvm *jvm);
/* Such as "21.0.10" or "1.8.0_472", or NULL. */
char *jt_jvm_version(const JtJvm *jvm);

/* 8 for "1.8.0_472" and 21 for "21.0.10"; 0 if unknown. */
int jt_java_release(const char *version);
