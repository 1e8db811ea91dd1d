/* Draws the open dialog. */
#pragma once

#include "tui/console/dialog.h"

/* Returns the cursor's column in the last line, or -1 if the dialog takes no text. */
int jt_draw_dialog(const JtDialog *dialog, JtPen *pen);
