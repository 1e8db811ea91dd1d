/* The firing alerts at the foot of the screen, and the page with their history. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

#define JT_MOST_ALERT_LINES 2

typedef enum { JT_ALERTS_OF_SELECTED, JT_ALERTS_OF_ALL } JtAlertScope;

/* One line for each of the gravest, the selected target's first, and a count of the others. Those that the overview is
 * showing are left out. */
void jt_draw_alerts(const JtFocus *focus, const JtKeys *keys, JtAlertScope scope, JtPen *pen);
/* In full, the selected target's first. */
void jt_draw_alert_history(const JtFocus *focus, const JtKeys *keys, JtPen *pen);
