/* Becoming the program that follows `--`, which so keeps jittop's pid, and has its signals and exit status. */
#pragma once

#include "tui/cli/app.h"

/* These return only if the program cannot be run. They have then said why, and set the status that a shell would. */
bool jt_program_run(JtApp *app);
/* First says why no guard runs beside it. */
bool jt_program_run_unguarded(JtApp *app, const GError *cause);

void jt_program_say_unguarded(const JtApp *app, const GError *cause);
