/* The console without its terminal: keys and clicks come in, and a canvas goes out. It owns the parts, each of which
 * has one job, and hands every key to the part that it is for. */
#pragma once

#include "tui/console/focus.h"
#include "tui/console/keys.h"
#include "tui/console/screen.h"
#include "tui/console/status.h"

typedef struct JtConsole JtConsole;

typedef struct {
    GPtrArray *targets;  /* of JtTarget, which the console takes; NULL follows all on this host */
    int pane;            /* a plugin's index, or JT_NO_PANE to choose by the targets */
    JtHint hint;         /* shown until the first change that is no stop; or NULL */
    const char *opening; /* see JtFleetPlan */
    bool transient;      /* the targets end with jittop, so there is nothing to say about them on exit */
} JtConsoleStart;

/* What a key or a click asks of whoever has the terminal. */
typedef enum { JT_CONSOLE_GO_ON, JT_CONSOLE_REDRAW, JT_CONSOLE_QUIT } JtConsoleWish;

typedef enum { JT_SINGLE_CLICK, JT_DOUBLE_CLICK } JtClick;

JtConsole *jt_console_new(const JtSettings *settings, const JtKeys *keys, const JtConsoleStart *start);
void jt_console_free(JtConsole *console);

const JtFocus *jt_console_focus(const JtConsole *console);

/* Takes in the workers' news, and tells them what the screen needs. Call it before drawing and after each key. */
void jt_console_update(JtConsole *console);
/* `time` is for the clock. Later clicks and page keys go by this drawing. */
JtCursor jt_console_draw(JtConsole *console, JtCanvas *canvas, gint64 time);

JtConsoleWish jt_console_key(JtConsole *console, int key);
JtConsoleWish jt_console_click(JtConsole *console, int x, int y, JtClick click);
/* `direction` is -1 for up. */
void jt_console_wheel(JtConsole *console, int direction);

/* Waits for a change that was confirmed a moment before quitting, so that what is then said of it is true. */
void jt_console_finish_changes(JtConsole *console);
