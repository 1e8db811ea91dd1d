/* Keeps the focus in step with the fleet: its views get the latest tables, and the workers learn what is looked at. */
#pragma once

#include "tui/console/focus.h"

/* What becomes of a selected target that its worker no longer reports. */
typedef enum { JT_UNLISTED_DROP, JT_UNLISTED_KEEP } JtUnlisted;

/* Finds the selected target, notes which panes it fills, and fills the views that are shown. */
void jt_refresh_focus(JtFocus *focus, JtUnlisted unlisted);
/* Asks the workers for what the focus needs. */
void jt_refresh_demand(JtFleet *fleet, const JtFocus *focus);
