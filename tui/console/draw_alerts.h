/* The firing alerts at the foot of the screen. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

#define JT_MOST_ALERT_LINES 2

typedef enum { JT_ALERTS_OF_SELECTED, JT_ALERTS_OF_ALL } JtAlertScope;

/* One line for each of the gravest, the selected target's first, and a count of the others. Those that the overview is
 * showing are left out. */
void jt_draw_alerts(const JtFocus *focus, const JtKeys *keys, JtAlertScope scope, JtPen *pen);

/* What their history shares with those lines. */

/* Compares the JtAlerts of a GPtrArray. */
int jt_alerts_latest_first(const void *left, const void *right);
JtStyle jt_alert_style(const JtAlert *alert);
/* Keys act on the selected target, so the advice on another stays as commands. */
char *jt_word_alert_text(const JtFocus *focus, const JtKeys *keys, const JtMember *member, const char *text);
/* Whether it has alerts and is not the selected one. Never for a Prometheus's JVMs, which are too many to name each. */
bool jt_is_other_with_alerts(const JtFocus *focus, const JtMember *member);
