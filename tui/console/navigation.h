/* The keys and clicks that change only what is looked at. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"

/* Does a JtKeyAction that moves among rows, panes, targets and pages, or that sorts. Ignores any other. */
void jt_navigate(JtFocus *focus, int action);
/* Moves the selection, or scrolls the page. Up is negative. */
void jt_navigate_by(JtFocus *focus, int rows);

/* These also give the keys to that half. `line` counts from the first row on the screen. */
void jt_navigate_to_heading(JtFocus *focus, int half, int column);
void jt_navigate_to_row(JtFocus *focus, int half, int line);
/* `index` counts from the first of all. */
void jt_navigate_to_finding(JtFocus *focus, int half, int index);
