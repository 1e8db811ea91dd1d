/* The help page: what to do first, the pane's columns, the keys and the alert rules, all from their declarations. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

void jt_draw_help(const JtFocus *focus, const JtKeys *keys, JtPen *pen);
