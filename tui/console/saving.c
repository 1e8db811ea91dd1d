#include "tui/console/saving.h"

#include "core/model/text.h"
#include "tui/console/keys.h"

void jt_saving_begin(const JtRecorder *history, JtMember *selected, JtDialog *dialog, JtStatusLine *status)
{
    if (jt_recorder_failure(history)) {
        jt_status_say(status, JT_STYLE_BAD,
                      "The targets have outgrown the history in memory; `jittop record` has more room.");
        return;
    }
    if (jt_recorder_samples(history) == 0) {
        jt_status_say(status, JT_STYLE_PLAIN,
                      "There is no history to save: it is kept for running targets that are open.");
        return;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    jt_dialog_open(dialog, JT_DIALOG_SAVE, selected);
    dialog->question = g_strdup("Save the history of the open targets\nThe name of a new file.");
    dialog->suggestion = g_date_time_format(now, "jittop-%Y%m%d-%H%M%S.jittop");
}

void jt_saving_key(JtRecorder *history, JtDialog *dialog, JtStatusLine *status, int key)
{
    if (key == JT_KEY_ESCAPE) {
        jt_dialog_close(dialog);
        return;
    }
    g_autofree char *answer = jt_dialog_read_value(dialog, key);
    if (!answer)
        return;
    g_autofree char *path = jt_expand_home(answer);
    jt_recorder_save(history, path);
    jt_dialog_close(dialog);
    jt_status_say(status, JT_STYLE_PLAIN, "Saving...");
}

void jt_saving_report(JtRecorder *history, JtStatusLine *status)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = jt_recorder_take_saved(history, &error);
    if (error) {
        jt_status_say(status, JT_STYLE_BAD, "Not saved: %s", error->message);
    } else if (path) {
        g_autofree char *word = jt_shell_word(path);
        jt_status_say(status, JT_STYLE_GOOD, "Saved. `jittop %s` replays it.", word);
    }
}
