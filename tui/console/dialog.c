#include "tui/console/dialog.h"

#include "core/model/text.h"
#include "tui/console/changes.h"
#include "tui/console/replay.h"

#include <string.h>

#define MAX_TYPED 2048

void jt_dialog_open(JtConsole *console, JtDialogKind kind, char *question, char *suggestion)
{
    jt_dialog_close(console);
    const JtView *view = jt_console_view(console);
    console->dialog = (JtDialog){
        .kind = kind,
        .question = question,
        .suggestion = suggestion,
        .typed = g_string_new(kind == JT_DIALOG_FILTER ? view->filter_text : NULL),
        .pane = view->table ? jt_table_ref(view->table) : NULL,
        .row = jt_view_row(view) ? jt_row_ref(jt_view_row(view)) : NULL,
    };
    jt_member_hold(&console->dialog.member, console->member);
}

void jt_dialog_close(JtConsole *console)
{
    JtDialog *dialog = &console->dialog;
    g_free(dialog->question);
    g_free(dialog->suggestion);
    g_free(dialog->problem);
    g_free(dialog->notes);
    if (dialog->typed)
        g_string_free(dialog->typed, TRUE);
    g_clear_pointer(&dialog->pane, jt_table_unref);
    g_clear_pointer(&dialog->row, jt_row_unref);
    jt_member_hold(&dialog->member, NULL);
    json_decref(dialog->request);
    *dialog = (JtDialog){0};
}

static void edit(GString *typed, int key)
{
    if (key == JT_KEY_BACKSPACE && typed->len) {
        g_string_truncate(typed, g_utf8_prev_char(typed->str + typed->len) - typed->str);
    } else if (key == JT_KEY_CONTROL('U')) {
        g_string_truncate(typed, 0);
    } else if (key == JT_KEY_CONTROL('W')) {
        const char *blank = strrchr(g_strchomp(typed->str), ' ');
        g_string_truncate(typed, blank ? blank + 1 - typed->str : 0);
    } else if (key >= ' ' && key != JT_KEY_BACKSPACE && g_unichar_validate(key) && typed->len < MAX_TYPED) {
        g_string_append_unichar(typed, key);
    }
}

static void filter_key(JtConsole *console, int key)
{
    JtView *view = jt_console_view(console);
    JtDialog *dialog = &console->dialog;
    if (key == JT_KEY_UP || key == JT_KEY_DOWN) {
        jt_view_select(view, view->selected + (key == JT_KEY_UP ? -1 : 1));
        return;
    }
    edit(dialog->typed, key);
    jt_view_set_filter(view, key == JT_KEY_ESCAPE ? NULL : dialog->typed->str);
    jt_set_text(&dialog->problem, view->filter_error ? view->filter_error->message : NULL);
    if (key == JT_KEY_ESCAPE || (key == JT_KEY_ENTER && !view->filter_error))
        jt_dialog_close(console);
}

static void value_key(JtConsole *console, int key)
{
    JtDialog *dialog = &console->dialog;
    g_clear_pointer(&dialog->problem, g_free);
    if (key != JT_KEY_ENTER) {
        edit(dialog->typed, key);
        return;
    }
    g_autofree char *typed = g_strstrip(g_strdup(dialog->typed->str));
    const char *answer = *typed || !dialog->suggestion ? typed : dialog->suggestion;
    g_autoptr(GError) error = NULL;
    if (dialog->kind == JT_DIALOG_SAVE)
        jt_replay_save(console, answer);
    else if (!jt_changes_submit(console, answer, &error))
        dialog->problem = g_strdup(error->message);
}

void jt_dialog_key(JtConsole *console, int key)
{
    JtDialogKind kind = console->dialog.kind;
    bool yes = key == 'y' || key == 'Y';
    if (kind == JT_DIALOG_FILTER) {
        filter_key(console, key);
    } else if (key == JT_KEY_ESCAPE) {
        jt_dialog_close(console);
    } else if (kind == JT_DIALOG_CONTROL || kind == JT_DIALOG_THRESHOLD || kind == JT_DIALOG_SAVE) {
        value_key(console, key);
    } else if (kind == JT_DIALOG_OFFER && (yes || key == JT_KEY_ENTER)) {
        if (!yes) /* a `y` typed ahead was meant for what was refused */
            jt_changes_take_offer(console);
    } else if (yes) {
        jt_changes_confirm(console);
    } else if (key != JT_KEY_ENTER) { /* a second Enter must neither confirm nor lose the question */
        jt_dialog_close(console);
        jt_console_say(console, JT_STYLE_PLAIN, "Nothing was changed.");
    }
}

static void draw_input(const JtDialog *dialog, JtPen *pen, int *cursor_x)
{
    jt_pen_text(pen, JT_STYLE_ACCENT, dialog->kind == JT_DIALOG_FILTER ? "Filter: " : "> ");
    const char *shown = dialog->typed->str;
    for (int excess = jt_text_width(shown) - jt_pen_room(pen) + 1; excess > 0 && *shown;
         shown = g_utf8_next_char(shown))
        excess -= jt_character_width(g_utf8_get_char(shown));
    jt_pen_text(pen, JT_STYLE_STRONG, shown);
    *cursor_x = pen->x;
    if (!dialog->typed->len && dialog->suggestion)
        jt_pen_printf(pen, JT_STYLE_DIM, "  (Enter takes %s, Esc cancels)", dialog->suggestion);
    else if (!dialog->typed->len && dialog->kind == JT_DIALOG_FILTER)
        jt_pen_text(pen, JT_STYLE_DIM, "  text  !text  a|b  peak>10M  method~REGEX; Enter keeps it");
    jt_pen_newline(pen);
}

/* What must be seen comes last, since a short screen shows only the end. */
void jt_dialog_draw(const JtConsole *console, JtPen *pen, int *cursor_x)
{
    const JtDialog *dialog = &console->dialog;
    if (dialog->kind != JT_DIALOG_FILTER) {
        jt_pen_repeat(pen, JT_STYLE_DIM, "─", jt_pen_room(pen));
        jt_pen_newline(pen);
    }
    g_auto(GStrv) notes = g_strsplit(dialog->notes ? dialog->notes : "", "\n", -1);
    for (char **note = notes; *note; note++) {
        jt_pen_text(pen, JT_STYLE_DIM, "- ");
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, *note);
    }
    g_auto(GStrv) question = g_strsplit(dialog->question ? dialog->question : "", "\n", 2);
    for (char **part = question; *part; part++)
        jt_pen_paragraph(pen, part == question ? JT_STYLE_STRONG : JT_STYLE_DIM, *part);
    if (dialog->problem)
        jt_pen_paragraph(pen, JT_STYLE_BAD, dialog->problem);
    if (dialog->kind == JT_DIALOG_CONFIRM)
        jt_pen_paragraph(pen, JT_STYLE_WARNING, "y confirms, n cancels");
    else if (dialog->kind == JT_DIALOG_OFFER)
        jt_pen_paragraph(pen, JT_STYLE_WARNING, "Enter goes on with what works now, Esc cancels");
    else if (dialog->kind != JT_DIALOG_CHECKING && dialog->kind != JT_DIALOG_WAITING)
        draw_input(dialog, pen, cursor_x);
}
