/* The columns of `targets` when it lists a Prometheus's JVMs. Who each is and how it stands come before any figure. */
#pragma once

#include "tui/console/layout.h"

/* `widths` holds what each column's cells need, or 0 where no row fills it. */
JtColumns jt_layout_fleet_columns(const JtSchema *schema, const int *widths, int sort, int room);

/* What a cell shows where that is not simply its value, or else NULL. */
char *jt_fleet_cell_text(const JtRow *row, const JtColumns *columns, const JtPlacement *place);
