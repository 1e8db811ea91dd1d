#include "tui/console/filtering.h"

#include "core/model/text.h"
#include "tui/console/keys.h"

void jt_filtering_begin(JtDialog *dialog, JtFocus *focus)
{
    const JtView *view = jt_focus_view(focus);
    focus->page = JT_PAGE_PANES;
    jt_dialog_open(dialog, JT_DIALOG_FILTER, focus->member);
    if (view->filter_text)
        g_string_assign(dialog->typed, view->filter_text);
}

void jt_filtering_key(JtDialog *dialog, JtView *view, int key)
{
    if (key == JT_KEY_UP) {
        jt_view_select(view, view->selected - 1);
    } else if (key == JT_KEY_DOWN) {
        jt_view_select(view, view->selected + 1);
    } else if (key == JT_KEY_ESCAPE) {
        jt_view_set_filter(view, NULL);
        jt_dialog_close(dialog);
    } else {
        jt_dialog_edit(dialog, key);
        jt_view_set_filter(view, dialog->typed->str);
        const GError *error = view->filter_error;
        jt_set_text(&dialog->problem, error ? error->message : NULL);
        if (key == JT_KEY_ENTER && !error)
            jt_dialog_close(dialog);
    }
}
