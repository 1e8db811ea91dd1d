/* A JVM's compiler threads, found by name in /proc, with their CPU time and page faults. */
#pragma once

#include "core/os/process.h"

/* The names of Truffle's compiler threads and of Flight Recorder's thread, as the kernel cuts them. */
#define JT_GUEST_THREAD "TruffleCompiler"
#define JT_RECORDER_THREAD "JFR Recorder Th"

typedef struct {
    pid_t id;
    JtStat stat;
} JtThread;

typedef struct {
    GArray *threads;    /* of JtThread, oldest first */
    double cpu;         /* seconds used by every compiler thread seen so far, including those that have ended */
    GArray *of_guest;   /* Truffle's, which are Java threads to HotSpot and have no compile task */
    double guest_cpu;   /* of those, in the same way */
    bool has_recorder;  /* Flight Recorder has been used, whose thread never ends */
    GHashTable *others; /* ids of the threads that are known not to compile */
} JtCompilerThreads;

JtCompilerThreads *jt_compiler_threads_new(void);
void jt_compiler_threads_free(JtCompilerThreads *threads);
/* Spares the first refresh the threads that `from`, of the same process, has found to be no compilers. */
void jt_compiler_threads_learn_others(JtCompilerThreads *threads, const JtCompilerThreads *from);
void jt_compiler_threads_refresh(JtCompilerThreads *threads, const JtProcess *process);

/* Whether Graal, or another compiler behind JVMCI, is the JVM's top tier. */
bool jt_compiler_threads_have_jvmci(const JtCompilerThreads *threads);

const JtThread *jt_threads_find(const GArray *threads, pid_t id);

/* The thread that HotSpot calls `name`, such as "C2 CompilerThread3", or NULL.
 * The kernel cuts the number off. But HotSpot starts each compiler's threads in order and retires only the last,
 * so number n is the n-th oldest of its name. That saves a `Thread.print`, which walks every stack at a safepoint. */
const JtThread *jt_threads_find_named(const GArray *threads, const char *name);
