/* How large overwrite rings must be to hold a wanted length of history. */
#pragma once

#include "core/model/table.h"

/* Fills the columns `wanted`, `needed` and `needed_memory` of a rings pane that has not been shared yet. */
void jt_rings_size_for(JtTable *table, double wanted);
