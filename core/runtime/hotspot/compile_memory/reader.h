/* Reads all that HotSpot 22 to 25 prints about compiler memory: the `Compiler.memory` table and its verbose form,
 * `MemStat,*.*,print` lines, and a MemLimit crash. Lines may have any prefix, and other lines between them. */
#pragma once

#include "core/runtime/memory_record.h"

typedef void (*JtRecordSink)(const JtMemoryRecord *record, void *data);

typedef struct {
    JtRecordSink sink;
    void *data;
    bool seen_table;       /* a table's title or heading */
    bool seen_disabled;    /* the answer of a JVM without statistics */
    bool largest_only;     /* the JDK 25 layout */
    bool one_row_a_method; /* the JDK 22 layout */

    GStrv headings;         /* of the table, up to `thread` */
    JtMemoryRecord pending; /* lines that follow may add to it */
    GStrv phase_headings;
    size_t phase_indent;
    bool sum_phases;    /* the pending record's arenas are the sums of its phases */
    GHashTable *limits; /* "compiler method" -> the limit that its running compile has hit */
} JtMemoryReader;

void jt_memory_reader_init(JtMemoryReader *reader, JtRecordSink sink, void *data);
void jt_memory_reader_clear(JtMemoryReader *reader);
/* Whether the line was about compiler memory. */
bool jt_memory_reader_line(JtMemoryReader *reader, const char *line);
/* Hands over the last record. */
void jt_memory_reader_flush(JtMemoryReader *reader);
/* Every line of a reply, then a flush. */
void jt_memory_reader_text(JtMemoryReader *reader, const char *text);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtMemoryReader, jt_memory_reader_clear)
