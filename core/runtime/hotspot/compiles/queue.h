/* The compiles that are running or waiting, from `Compiler.queue` or, on JDK 8, from hsperfdata. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/jvm/jvm.h"

typedef struct {
    double id; /* unique among a JVM's compiles */
    double tier;
    double bytecodes;
    bool osr;
    bool running;
    char *method;
    char *compiler;
    char *thread_name;       /* of a running compile */
    const JtThread *thread;  /* that thread in /proc, or NULL */
    pid_t thread_id;         /* for an entry that outlives that struct; otherwise 0 */
    double age, growth, cpu; /* filled in by jt_growth_update */
} JtQueueEntry;

/* An empty array of JtQueueEntry, which owns their text. */
GArray *jt_queue_entries_new(void);
/* It borrows the entry's text. */
JtCompile jt_queue_entry_describe(const JtQueueEntry *entry);
/* The same for all entries, in place of the JtCompiles that `compiles` held. */
void jt_queue_entries_describe(const GArray *entries, GArray *compiles);
/* "c2" from "C2 CompilerThread0" or "C2 compile queue:". */
char *jt_compiler_named_by(const char *text);

/* Both return an array of JtQueueEntry. */
GArray *jt_queue_parse(const char *reply, GError **error);
/* NULL if these counters do not name the running compiles. */
GArray *jt_queue_from_counters(const JtPerfData *counters, const GArray *threads);
