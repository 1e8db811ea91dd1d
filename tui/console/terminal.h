/* The terminal, through ncurses. No other file knows curses. */
#pragma once

#include "core/model/canvas.h"
#include "core/model/error.h"

typedef struct JtTerminal JtTerminal;

typedef enum { JT_INPUT_NONE, JT_INPUT_KEY, JT_INPUT_CLICK, JT_INPUT_DOUBLE_CLICK, JT_INPUT_WHEEL } JtInputKind;

typedef struct {
    JtInputKind kind;
    int key;  /* as in keys.h; for the wheel, -1 up and 1 down */
    int x, y; /* of a click */
} JtInput;

/* Keys come from /dev/tty when standard input is a pipe. The terminal is also restored if jittop crashes. */
JtTerminal *jt_terminal_open(GError **error);
void jt_terminal_close(JtTerminal *terminal);

/* Readable when there are keys, and in error once the terminal has gone. */
int jt_terminal_fd(const JtTerminal *terminal);
JtInput jt_terminal_read(JtTerminal *terminal);

/* A blank canvas of the terminal's size. */
JtCanvas *jt_terminal_new_canvas(const JtTerminal *terminal);
/* Takes over the canvas. A negative `cursor_x` hides the cursor. */
void jt_terminal_show(JtTerminal *terminal, JtCanvas *canvas, int cursor_x, int cursor_y);

/* Takes the terminal's size again, and repaints all of it at the next showing. */
void jt_terminal_reset(JtTerminal *terminal);
/* Hands the terminal back, as for Ctrl-Z; the next showing takes it again. */
void jt_terminal_release(JtTerminal *terminal);
