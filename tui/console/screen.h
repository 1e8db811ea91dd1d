/* What goes into a drawing of the console, and what comes out. Drawing changes none of the console's state. */
#pragma once

#include "tui/console/dialog.h"
#include "tui/console/focus.h"
#include "tui/console/keys.h"
#include "tui/console/status.h"

typedef struct {
    const JtKeys *keys;
    const JtFocus *focus;
    const JtDialog *dialog;
    const JtStatusLine *status;
    bool playing; /* a recording */
    bool can_undo;
    gint64 time; /* for the clock */
} JtScreen;

typedef struct {
    int x, y; /* x is -1 while nothing is being typed */
} JtCursor;

/* What depends on the canvas's size, and so is known only from drawing. For a part that was not drawn, it is what the
 * focus had. */
typedef struct {
    JtCursor cursor;
    int scroll[2]; /* the first row on the screen, in each half */
    int page_scroll;
    int page_rows;
} JtDrawn;
