/* The firing alerts at the foot of the screen, and the page with their history. */
#pragma once

#include "tui/console/focus.h"

#define JT_MOST_ALERT_LINES 4

typedef enum { JT_ALERTS_OF_SELECTED, JT_ALERTS_OF_ALL } JtAlertScope;

/* Both begin with the selected target's. */
void jt_draw_alerts(const JtFocus *focus, JtAlertScope scope, JtPen *pen);
void jt_draw_alert_history(const JtFocus *focus, JtPen *pen);
