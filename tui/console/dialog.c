#include "tui/console/dialog.h"

#include "tui/console/keys.h"

#include <string.h>

#define MAX_TYPED 2048

void jt_dialog_open(JtDialog *dialog, JtDialogKind kind, JtMember *member)
{
    jt_dialog_close(dialog);
    dialog->kind = kind;
    dialog->typed = g_string_new(NULL);
    jt_member_hold(&dialog->member, member);
}

void jt_dialog_close(JtDialog *dialog)
{
    g_free(dialog->notes);
    g_free(dialog->question);
    g_free(dialog->suggestion);
    g_free(dialog->problem);
    if (dialog->typed)
        g_string_free(dialog->typed, TRUE);
    jt_member_hold(&dialog->member, NULL);
    *dialog = (JtDialog){0};
}

bool jt_dialog_is_open(const JtDialog *dialog)
{
    return dialog->kind != JT_DIALOG_NONE;
}

static void erase_character(GString *typed)
{
    if (typed->len == 0)
        return;
    const char *last = g_utf8_prev_char(typed->str + typed->len);
    g_string_truncate(typed, last - typed->str);
}

static void erase_word(GString *typed)
{
    g_strchomp(typed->str);
    const char *blank = strrchr(typed->str, ' ');
    const char *word = blank ? blank + 1 : typed->str;
    g_string_truncate(typed, word - typed->str);
}

void jt_dialog_edit(JtDialog *dialog, int key)
{
    GString *typed = dialog->typed;
    if (key == JT_KEY_BACKSPACE)
        erase_character(typed);
    else if (key == JT_KEY_CONTROL('W'))
        erase_word(typed);
    else if (key == JT_KEY_CONTROL('U'))
        g_string_truncate(typed, 0);
    else if (key >= ' ' && g_unichar_validate(key) && typed->len < MAX_TYPED)
        g_string_append_unichar(typed, key);
}

char *jt_dialog_read_value(JtDialog *dialog, int key)
{
    g_clear_pointer(&dialog->problem, g_free);
    if (key != JT_KEY_ENTER) {
        jt_dialog_edit(dialog, key);
        return NULL;
    }
    g_autofree char *typed = g_strstrip(g_strdup(dialog->typed->str));
    if (!*typed && dialog->suggestion)
        return g_strdup(dialog->suggestion);
    return g_steal_pointer(&typed);
}
