/* The known cells of a row, each under its column's caption. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

/* The row is of the pane that takes keys. */
void jt_draw_fields(const JtFocus *focus, const JtKeys *keys, const JtRow *row, JtPen *pen);
