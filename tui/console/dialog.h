/* The prompt at the foot of the screen: typing a filter or a value, and confirming a change. */
#pragma once

#include "tui/console/console.h"

/* Closes any other, and notes the selected target and row. Takes over `question` and `suggestion`. */
void jt_dialog_open(JtConsole *console, JtDialogKind kind, char *question, char *suggestion);
void jt_dialog_close(JtConsole *console);
void jt_dialog_key(JtConsole *console, int key);
void jt_dialog_draw(const JtConsole *console, JtPen *pen, int *cursor_x);
