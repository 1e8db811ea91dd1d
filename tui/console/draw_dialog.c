#include "tui/console/draw_dialog.h"

#include "core/model/text.h"

/* As much of the text's end as fits in `room` cells. */
static const char *tail_that_fits(const char *text, int room)
{
    int excess = jt_text_width(text) - room;
    while (excess > 0 && *text) {
        excess -= jt_character_width(g_utf8_get_char(text));
        text = g_utf8_next_char(text);
    }
    return text;
}

/* Returns the cursor's column. */
static int draw_input(const JtDialog *dialog, JtPen *pen)
{
    bool filter = dialog->kind == JT_DIALOG_FILTER;
    bool empty = dialog->typed->len == 0;
    jt_pen_text(pen, JT_STYLE_ACCENT, filter ? "Filter: " : "> ");
    jt_pen_text(pen, JT_STYLE_STRONG, tail_that_fits(dialog->typed->str, jt_pen_room(pen) - 1));
    int cursor_x = pen->x;
    if (empty && dialog->suggestion)
        jt_pen_printf(pen, JT_STYLE_DIM, "  (Enter takes %s, Esc cancels)", dialog->suggestion);
    else if (empty && filter)
        jt_pen_text(pen, JT_STYLE_DIM, "  text  !text  a|b  peak>10M  method~REGEX; Enter keeps it");
    jt_pen_newline(pen);
    return cursor_x;
}

static void draw_notes(const char *notes, JtPen *pen)
{
    g_auto(GStrv) lines = g_strsplit(notes, "\n", -1);
    for (char **line = lines; *line; line++) {
        jt_pen_text(pen, JT_STYLE_DIM, "- ");
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, *line);
    }
}

static void draw_question(const char *question, JtPen *pen)
{
    g_auto(GStrv) parts = g_strsplit(question, "\n", 2);
    for (int i = 0; parts[i]; i++)
        jt_pen_paragraph(pen, i == 0 ? JT_STYLE_STRONG : JT_STYLE_DIM, parts[i]);
}

/* What must be seen comes last, since a short screen shows only the end. */
int jt_draw_dialog(const JtDialog *dialog, JtPen *pen)
{
    if (dialog->kind != JT_DIALOG_FILTER) {
        jt_pen_repeat(pen, JT_STYLE_DIM, "─", jt_pen_room(pen));
        jt_pen_newline(pen);
    }
    if (dialog->notes)
        draw_notes(dialog->notes, pen);
    if (dialog->question)
        draw_question(dialog->question, pen);
    if (dialog->problem)
        jt_pen_paragraph(pen, JT_STYLE_BAD, dialog->problem);
    if (dialog->kind == JT_DIALOG_CONFIRM && dialog->can_force)
        jt_pen_paragraph(pen, JT_STYLE_WARNING, "y confirms, F takes the risk and forces the rest, n cancels");
    else if (dialog->kind == JT_DIALOG_CONFIRM)
        jt_pen_paragraph(pen, JT_STYLE_WARNING, "y confirms, n cancels");
    else if (dialog->kind == JT_DIALOG_OFFER)
        jt_pen_paragraph(pen, JT_STYLE_WARNING, "Enter goes on with what works now, Esc cancels");
    else if (dialog->kind == JT_DIALOG_FORCE)
        jt_pen_paragraph(pen, JT_STYLE_WARNING, "F takes that risk and forces it, Esc cancels");
    else if (dialog->kind != JT_DIALOG_CHECKING && dialog->kind != JT_DIALOG_WAITING)
        return draw_input(dialog, pen);
    return -1;
}
