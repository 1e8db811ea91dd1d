/* What HotSpot 8 to 25 writes for -XX:+PrintCompilation, -XX:+PrintInlining, and -Xlog with jit+compilation,
 * jit+inlining and deoptimization. Lines may have any prefix. */
#pragma once

#include "core/runtime/hotspot/logs/lineage.h"
#include "core/runtime/jit_event.h"

typedef struct {
    GString *name, *reason, *action;
    GHashTable *threads; /* by id: what each is compiling, and the calls that lead to its latest decision */
    JtLineage *lineage;  /* NULL before the first compile */
} JtHotspotLog;

void jt_hotspot_log_init(JtHotspotLog *log);
void jt_hotspot_log_clear(JtHotspotLog *log);
/* Whether the line is one of those. */
bool jt_hotspot_log_line(JtHotspotLog *log, const char *line, const JtJitSink *sink);
