/* Fills the ledger from a target: the JVM's table, the compiles pane's estimates, or the lines of a file. */
#pragma once

#include "core/runtime/hotspot/commands/pacer.h"
#include "core/runtime/hotspot/compile_memory/reader.h"
#include "core/runtime/memory_ledger.h"
#include "plugins/memstat/memstat.h"

typedef struct {
    JtLedger *ledger;
    JtMemoryReader reader;
    bool armed;
    bool has_lines;
    bool recorded; /* a flight recording tells of compiles */
    bool cut;      /* the last of them is not whole */
    bool has_whole_table;
    double whole_table_at;
    double whole_table_cost; /* seconds */
    JtPacer pacer;
    bool had_large;    /* a running compile, at the last look */
    guint64 phases_at; /* the ledger's count of changes when phases were last fetched */
} JtMemoryFeed;

void jt_memory_feed_init(JtMemoryFeed *feed);
void jt_memory_feed_clear(JtMemoryFeed *feed);
bool jt_memory_feed_line(JtMemoryFeed *feed, JtSample *sample, const JtLine *line);
void jt_memory_feed_event(JtMemoryFeed *feed, const JtSample *sample, const JtJitEvent *event);
bool jt_memory_feed_poll(JtMemoryFeed *feed, JtSample *sample, GError **error);

/* Says what the feed leaves out, and why there may be no rows. */
void jt_memory_feed_explain(const JtMemoryFeed *feed, const JtSample *sample, JtTable *table);
