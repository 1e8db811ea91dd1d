/* A grid of styled characters, and a pen that draws in one box of it. Everything on screen is drawn here first,
 * so drawing needs no terminal, and whatever a target sent arrives as plain characters. */
#pragma once

#include "core/model/style.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    gunichar character; /* 0 in the right half of a wide one */
    JtStyle style;
} JtCell;

typedef struct {
    int x, y, width, height;
} JtRect;

typedef struct {
    int width, height;
    bool ascii;
    JtCell cells[];
} JtCanvas;

/* x and y count from the box's corner. What falls outside is clipped, so a negative y scrolls. */
typedef struct {
    JtCanvas *canvas;
    JtRect box;
    int x, y;
} JtPen;

typedef enum { JT_UNICODE, JT_ASCII } JtCharset;
typedef enum { JT_LEFT, JT_RIGHT } JtAlign;

JtCanvas *jt_canvas_new(int width, int height, JtCharset charset);
void jt_canvas_free(JtCanvas *canvas);
/* One line as UTF-8, without trailing blanks. */
char *jt_canvas_line(const JtCanvas *canvas, int y);

JtPen jt_pen(JtCanvas *canvas, JtRect box);
/* Cells left on the pen's line. */
int jt_pen_room(const JtPen *pen);
void jt_pen_newline(JtPen *pen);
/* Gives the pen's whole line one style. */
void jt_pen_restyle_line(JtPen *pen, JtStyle style);

/* Text is valid UTF-8. Where the canvas is ASCII, jittop's own symbols get look-alikes and the rest becomes '?'. */
void jt_pen_text(JtPen *pen, JtStyle style, const char *text);
void jt_pen_printf(JtPen *pen, JtStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void jt_pen_repeat(JtPen *pen, JtStyle style, const char *character, int count);
/* Exactly `width` cells: padded, or cut with an ellipsis. */
void jt_pen_field(JtPen *pen, JtStyle style, const char *text, int width, JtAlign align);
/* Breaks at blanks and newlines, indents to where it began, and ends on a fresh line. */
void jt_pen_paragraph(JtPen *pen, JtStyle style, const char *text);

/* A bar over `share` of `width` cells, with a tick at the share `limit` unless that is NAN. */
void jt_pen_bar(JtPen *pen, JtStyle style, double share, double limit, int width);
/* A bar on a visible track, which turns to warning and then bad as it fills. */
void jt_pen_gauge(JtPen *pen, double share, int width);
/* The last `width` values, scaled from 0 to the largest of them or to `floor`, whichever is more. */
void jt_pen_sparkline(JtPen *pen, JtStyle style, const double *values, int count, double floor, int width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtCanvas, jt_canvas_free)
