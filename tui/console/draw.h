/* Draws the console on a canvas. */
#pragma once

#include "tui/console/console.h"

#define JT_MOST_ALERT_LINES 4

typedef struct {
    int x, y; /* x is -1 while nothing is being typed */
} JtCursor;

/* Also notes where clicks mean something, and how many rows make a page. */
JtCursor jt_console_draw(JtConsole *console, JtCanvas *canvas, gint64 time);

/* The parts that have a file of their own. */
void jt_draw_pane(JtConsole *console, JtPen *pen, int half);
void jt_draw_detail(const JtConsole *console, JtPen *pen);
void jt_draw_help(const JtConsole *console, JtPen *pen);
void jt_draw_alerts(const JtConsole *console, JtPen *pen);
void jt_draw_alert_history(const JtConsole *console, JtPen *pen);
/* Returns the lines that they take. */
int jt_draw_tabs(JtConsole *console, JtPen *pen, int most_lines);

/* A line across the pen's box, with a label. */
void jt_draw_rule(JtPen *pen, const char *label);
/* Notes that the pen's line, from `from` to where the pen is, can be clicked. */
void jt_draw_spot(JtConsole *console, const JtPen *pen, int from, JtSpot spot);
