/* What keys and the mouse do. */
#pragma once

#include "tui/console/console.h"

void jt_console_key(JtConsole *console, int key);
void jt_console_click(JtConsole *console, int x, int y, bool twice);
/* `direction` is -1 for up. */
void jt_console_wheel(JtConsole *console, int direction);
