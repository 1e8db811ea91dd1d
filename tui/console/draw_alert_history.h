/* The page with the history of alerts. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

/* In full, the selected target's first. */
void jt_draw_alert_history(const JtFocus *focus, const JtKeys *keys, JtPen *pen);
