/* jittop's own account of compiler memory, by method and compiler. The JVM overwrites its peaks; this keeps them. */
#pragma once

#include "core/runtime/memory_record.h"

/* Past this many methods, the smallest quarter is dropped. */
#define JT_LEDGER_MAX_ENTRIES 50000
#define JT_LEDGER_RECENT 32

typedef struct {
    double id, time, total;
    const char *result; /* static, or NULL */
} JtPastCompile;

typedef struct {
    char *key;
    char *method;
    char *compiler;
    bool estimated;
    bool running;
    bool from_events; /* every compile is counted from log lines, so a table adds none */
    double peak, nodes, limit;
    double count, hits;
    JtTable *arenas, *phases; /* of the peak */
    GArray *recent;           /* of JtPastCompile, oldest first; never empty */
    JtRow *row;               /* the pane's row, dropped whenever the entry changes */
} JtLedgerEntry;

typedef struct {
    GHashTable *entries; /* by key */
    GHashTable *exact;   /* "compiler method" without a signature -> the largest exact peak, for estimates */
    GHashTable *largest; /* the JT_RECORD_LARGEST compiles that have been counted */
    GPtrArray *running;  /* the keys of the running estimates */
    bool dropped;
    guint64 changes;
} JtLedger;

JtLedger *jt_ledger_new(void);
void jt_ledger_free(JtLedger *ledger);
/* A JtRecordSink. A record that has been seen before changes nothing. */
void jt_ledger_add(const JtMemoryRecord *record, void *ledger);
/* Marks every estimate as ended; adding one marks it running again. */
void jt_ledger_end_estimates(JtLedger *ledger);
/* Lets tables count compiles again. */
void jt_ledger_end_events(JtLedger *ledger);
/* Whether the JVM has since reported what this ended estimate stands for. */
bool jt_ledger_is_superseded(const JtLedger *ledger, const JtLedgerEntry *entry);

static inline const JtPastCompile *jt_ledger_last(const JtLedgerEntry *entry)
{
    return &g_array_index(entry->recent, JtPastCompile, entry->recent->len - 1);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtLedger, jt_ledger_free)
