/* The order of a table's rows. */
#pragma once

#include "core/model/table.h"

/* Numbers go largest first, and text A to Z unless the column is ranked; `reverse` inverts that. Null is last either
 * way. Ties go by the column's `then_by`, then by key, and then stay in the order that they had. */
void jt_rows_sort(GPtrArray *rows, int column, bool reverse);
/* Whether that order has `a` strictly before `b`. */
bool jt_row_comes_before(const JtRow *a, const JtRow *b, int column, bool reverse);
