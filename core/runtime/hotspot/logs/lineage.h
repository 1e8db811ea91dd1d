/* Tells apart the methods of one name in a log: those of JVMs that wrote to it in turn, and those of classes that were
 * generated under one name. A log says neither, so both are inferred. docs/storms.md gives the rules. */
#pragma once

#include "core/runtime/jit_event.h"

typedef struct JtLineage JtLineage;

/* Its memory is fixed. */
JtLineage *jt_lineage_new(void);
void jt_lineage_free(JtLineage *lineage);
/* Takes each compile, failure and invalidation in the log's order. Sets a compile's `identity`, `newcomer` and `run`.
 */
void jt_lineage_place(JtLineage *lineage, JtJitEvent *event);
