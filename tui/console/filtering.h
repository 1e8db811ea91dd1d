/* The dialog that filters a pane as the user types. */
#pragma once

#include "tui/console/dialog.h"
#include "tui/console/focus.h"

void jt_filtering_begin(JtDialog *dialog, JtFocus *focus);
void jt_filtering_key(JtDialog *dialog, JtView *view, int key);
