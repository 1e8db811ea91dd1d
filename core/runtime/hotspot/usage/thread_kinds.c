#include "core/runtime/hotspot/usage/thread_kinds.h"

#include "core/runtime/hotspot/jvm/compiler_threads.h"

#include <string.h>

/* A name that ends in a star stands for all that begin so. Finalizers and cleaners run the application's own code. */
static const char *const compiler_names[] = {
    "C1 CompilerT*", "C2 CompilerT*", "JVMCI CompilerT", "JVMCI-native Co", JT_GUEST_THREAD, "Sweeper thread", NULL,
};

static const char *const gc_names[] = {
    "GC Thread#*",     "GC task thread*", "ParGC Thread#*", "Gang worker#*",   "CMS Main Thread", "CMS Thread#*",
    "Concurrent Mark", "Surrogate Locke", "G1 Main Marker", "G1 Main Concurr", "G1 Conc#*",       "G1 Concurrent R",
    "G1 Marker#*",     "G1 Refine*",      "G1 Service",     "G1 Young RemSet", "StrDedup",        "StringDedup*",
    "String Deduplic", "Shenandoah *",    "ZWorker#*",      "ZWorkerOld#*",    "ZWorkerYoung#*",  "ZDriver",
    "ZDriverM*",       "ZDirector",       "ZStat",          "ZUnmapper*",      "ZUncommitter*",   "XWorker#*",
    "XDriver",         "XDirector",       "XStat",          "XUnmapper",       "XUncommitter",    NULL,
};

static const char *const vm_names[] = {
    JT_VM_THREAD_NAME, "VM Periodic Tas", "Service Thread",  "Signal Dispatch",  "Attach Listener",
    "Reference Handl", "Monitor Deflati", "Notification Th", "RuntimeWorker#*",  "Safepoint Clean",
    "AsyncLog Thread", "Native Heap Tri", "ArchiveWorkerTh", JT_RECORDER_THREAD, "JFR Periodic Ta",
    "JFR Recording S", "JFR Thread Samp", "JFR Sampler Thr", "JFR CPU Sampler",  NULL,
};

static bool is_among(const char *name, const char *const *patterns)
{
    for (const char *const *pattern = patterns; *pattern; pattern++) {
        if (**pattern != *name)
            continue;
        size_t length = strcspn(*pattern, "*");
        if (strncmp(name, *pattern, length) == 0 && ((*pattern)[length] == '*' || !name[length]))
            return true;
    }
    return false;
}

JtThreadKind jt_thread_kind_of(const char *name)
{
    if (is_among(name, compiler_names))
        return JT_THREAD_COMPILER;
    if (is_among(name, gc_names))
        return JT_THREAD_GC;
    return is_among(name, vm_names) ? JT_THREAD_VM : JT_THREAD_APPLICATION;
}
