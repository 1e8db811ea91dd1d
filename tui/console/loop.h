/* Runs the console on the terminal until the user quits or the terminal goes away. */
#pragma once

#include "tui/console/console.h"

/* Whether there is a terminal to draw on. */
bool jt_console_possible(GError **error);

bool jt_console_run(const JtSettings *settings, const JtKeys *keys, const JtConsoleStart *start, GError **error);
