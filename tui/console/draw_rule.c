#include "tui/console/draw_rule.h"

#include "core/model/text.h"

void jt_draw_rule(JtPen *pen, const char *label)
{
    jt_pen_text(pen, JT_STYLE_DIM, "── ");
    jt_pen_field(pen, JT_STYLE_STRONG, label, MIN(jt_text_width(label), jt_pen_room(pen) - 1), JT_LEFT);
    jt_pen_text(pen, JT_STYLE_DIM, " ");
    jt_pen_repeat(pen, JT_STYLE_DIM, "─", jt_pen_room(pen));
    jt_pen_newline(pen);
}
