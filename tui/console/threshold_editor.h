/* The keys that set the user's thresholds. Each is on the threshold that the selected row stands for, or else on the
 * sort column's. */
#pragma once

#include "tui/console/dialog.h"
#include "tui/console/focus.h"
#include "tui/console/status.h"

/* Its level is NAN if there is none yet. */
JtThreshold jt_threshold_editor_selected(const JtFocus *focus);
/* Opens the dialog for its level, and fills *threshold with what the answer completes. False if the column can have no
 * threshold. */
bool jt_threshold_editor_ask(const JtFocus *focus, JtDialog *dialog, JtThreshold *threshold);
/* Raises, lowers or removes a level. */
void jt_threshold_editor_adjust(JtThreshold *threshold, JtIntent intent);
/* Puts it into effect, keeps it for later runs, and says so. */
void jt_threshold_editor_apply(const JtFocus *focus, const JtThreshold *threshold, JtStatusLine *status);
