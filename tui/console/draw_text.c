#include "tui/console/draw_text.h"

JtPen jt_trial_pen(const JtPen *pen)
{
    return (JtPen){.canvas = pen->canvas, .box.width = pen->box.width};
}

JtPen jt_inner_pen(const JtPen *pen, int x, int lines)
{
    JtRect box = {
        .x = pen->box.x + x,
        .y = pen->box.y + pen->y,
        .width = pen->box.width - x,
        .height = MIN(lines, pen->box.height - pen->y),
    };
    return jt_pen(pen->canvas, box);
}

int jt_paragraph_lines(const JtPen *pen, int x, const char *text)
{
    JtPen trial = jt_trial_pen(pen);
    trial.x = x;
    if (text)
        jt_pen_paragraph(&trial, JT_STYLE_PLAIN, text);
    return trial.y;
}

/* The column after the last word on the pen's line. */
static int end_of_words(const JtPen *pen)
{
    if (pen->y < 0 || pen->y >= pen->box.height)
        return 0;
    const JtCell *line = &pen->canvas->cells[(pen->box.y + pen->y) * pen->canvas->width + pen->box.x];
    int end = pen->box.width;
    while (end > 0 && line[end - 1].character == ' ')
        end--;
    return end;
}

void jt_draw_cut_paragraph(JtPen *pen, JtStyle style, const char *text, int most_lines)
{
    int end = pen->y + MAX(0, most_lines);
    JtPen clipped = *pen;
    clipped.box.height = MIN(pen->box.height, end);
    jt_pen_paragraph(&clipped, style, text);
    pen->x = 0;
    pen->y = MIN(clipped.y, end);
    if (clipped.y <= end || most_lines <= 0)
        return;
    clipped.y = end - 1;
    clipped.x = MIN(end_of_words(&clipped), clipped.box.width - 1);
    jt_pen_text(&clipped, style, "…");
}
