/* Compiles that are large or long, among the rows of the compiles pane. */
#pragma once

#include "core/collect/plugin.h"

/* Ordinary compiles stay under both. */
#define JT_LARGE_COMPILE (32 << 20)
#define JT_LONG_COMPILE 5

bool jt_compile_row_is_running(const JtRow *row);
/* Its CPU time or, where that is unknown, its age. So a compile of a frozen or starved JVM does not grow long. */
double jt_compile_row_seconds(const JtRow *row);
/* Such as "had grown by ~219M in 3.2s", after "which". */
char *jt_compile_row_describe(const JtRow *row);

/* The running compile that is furthest past one of these levels, or NULL. A level may be NAN, and the pane NULL. */
const JtRow *jt_worst_compile(const JtTable *pane, double bytes, double seconds);

void jt_compiles_describe_ending(void *state, const JtTable *pane, JtEndNotes *ending);

extern const JtRule jt_compile_rules[];
