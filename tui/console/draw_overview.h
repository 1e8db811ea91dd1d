/* The overview: the verdict, the gauges, the findings, and glances at other panes in the lines that are left. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

/* The selected target must be open. Fills the rest of the pen's box at most. */
JtRowWindow jt_draw_overview(const JtFocus *focus, const JtKeys *keys, int half, JtPen *pen, GArray *spots);

/* A snapshot's summary in the colour of its verdict, and nothing if it has none. */
void jt_draw_verdict(const JtSnapshot *snapshot, const JtKeys *keys, int most_lines, JtPen *pen);
