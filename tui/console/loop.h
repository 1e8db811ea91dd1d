/* Runs the console on the terminal until the user quits or the terminal goes away. */
#pragma once

#include "core/collect/settings.h"
#include "tui/console/keys.h"

typedef struct {
    GPtrArray *targets; /* of JtTarget, which the console takes; NULL follows all on this host */
    int pane;           /* a plugin's index, or -1 */
    const char *(*hint)(const JtSnapshot *selected); /* a line for a newcomer, or NULL */
    const char *opening;                             /* see JtFleetPlan */
    bool transient; /* the targets end with jittop, so there is nothing to say about them on exit */
} JtConsoleStart;

/* Whether there is a terminal to draw on. */
bool jt_console_possible(GError **error);

bool jt_console_run(const JtSettings *settings, const JtKeys *keys, const JtConsoleStart *start, GError **error);
