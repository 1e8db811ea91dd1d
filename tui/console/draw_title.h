/* The two lines at the top: who the selected target is, and how it is doing. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

void jt_draw_title(const JtFocus *focus, const JtKeys *keys, gint64 time, JtPen *pen);
void jt_draw_vitals(const JtFocus *focus, JtPen *pen);
