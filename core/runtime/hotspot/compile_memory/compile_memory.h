/* Fills the ledger from a target: the JVM's table, the growth of running compiles, or the lines of a file. */
#pragma once

#include "core/runtime/hotspot/compile_memory/reader.h"
#include "core/runtime/hotspot/compiles/running.h"
#include "core/runtime/hotspot/events/own_files.h"

typedef struct {
    JtLink *link;
    JtRunningCompiles *running;
    JtOwnFiles *files;
    JtCompileMemory answer;
    char *caveat;
    JtLedger *ledger;
    JtMemoryReader reader;
    bool armed;
    GError *unasked; /* why the JVM gave no figures of its own at this look */
    bool has_lines;
    bool recorded; /* a flight recording tells of compiles */
    bool cut;      /* the last of them is not whole */
    bool has_whole_table;
    double whole_table_at;
    double whole_table_cost; /* seconds */
    JtPacer pacer;
    bool had_large;    /* a running compile, at the last look */
    bool awaits_exact; /* there was one at the look before, so the table is read whatever it costs */
    guint64 phases_at; /* the ledger's count of changes when phases were last fetched */
} JtMemoryFeed;

/* Borrows all three. */
void jt_memory_feed_init(JtMemoryFeed *feed, JtLink *link, JtRunningCompiles *running, JtOwnFiles *files);
void jt_memory_feed_clear(JtMemoryFeed *feed);

/* Whether a file's line is about compiler memory. */
bool jt_memory_feed_line(JtMemoryFeed *feed, const JtLine *line);

/* Takes a compile that has ended, whether well or not. */
void jt_memory_feed_event(JtMemoryFeed *feed, const JtJitEvent *event);

const JtCompileMemory *jt_memory_feed_read(JtMemoryFeed *feed, GError **error);
