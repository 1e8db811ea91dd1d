#include "tui/cli/one_off.h"

#include "core/target/resolve.h"
#include "tui/process/signals.h"

#include <stdio.h>
#include <unistd.h>

#define PROGRESS_WIDTH 40

static void show_progress(int percent)
{
    if (!isatty(STDERR_FILENO))
        return;
    if (percent)
        fprintf(stderr, "\rjittop: reading, %d%%; Ctrl-C stops", percent);
    else
        fprintf(stderr, "\r%*s\r", PROGRESS_WIDTH, "");
}

JtBatch *jt_one_off_batch(const JtApp *app, char *const *names, GError **error)
{
    g_autoptr(GPtrArray) targets = jt_targets_resolve(names, app->settings, error);
    if (!targets)
        return NULL;
    return jt_batch_new(targets, show_progress);
}

JtSurvey *jt_one_off_survey(const JtApp *app, char *const *names, JtDemand demand, GError **error)
{
    JtBatch *batch = jt_one_off_batch(app, names, error);
    if (!batch)
        return NULL;
    return jt_survey_new(app->settings, batch, demand);
}

void jt_one_off_catch_signals(JtSurvey *survey)
{
    if (!jt_survey_has_interrupt(survey))
        jt_survey_set_interrupt(survey, jt_signals_catch());
}

bool jt_one_off_get_exact(JtSurvey *survey, const JtPlugin *plugin, bool force, GError **error)
{
    if (plugin->exact.lasts)
        jt_one_off_catch_signals(survey);
    return jt_survey_get_exact(survey, plugin->exact.action, force ? JT_FORCED : JT_UNFORCED, jt_say_outcome, error);
}
