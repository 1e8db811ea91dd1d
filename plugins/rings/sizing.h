/* How large overwrite rings must be to hold a wanted length of history. */
#pragma once

#include "core/model/table.h"

/* Fills the columns `wanted`, `needed` and `needed_memory` of a rings pane that has not been shared yet.
 * A JVM's own rings get none: they hold its crash report's history, and nobody needs them larger. */
void jt_rings_size_for(JtTable *table, double wanted);
