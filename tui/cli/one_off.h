/* Joins a one-off command's batch or survey to the terminal: its progress line, its messages and its signals. */
#pragma once

#include "core/target/survey.h"
#include "tui/cli/app.h"

/* Of the targets that a NULL-terminated list of TARGET arguments names. */
JtBatch *jt_one_off_batch(const JtApp *app, char *const *names, GError **error);
JtSurvey *jt_one_off_survey(const JtApp *app, char *const *names, JtDemand demand, GError **error);

/* From now on a signal only interrupts the survey, so that what was switched on is switched off. */
void jt_one_off_catch_signals(JtSurvey *survey);
/* Runs a plugin's `exact_action` on each target that has it, and says what that did. If it lasts, signals are caught.
 */
bool jt_one_off_get_exact(JtSurvey *survey, const JtPlugin *plugin, bool force, GError **error);
