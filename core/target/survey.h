/* A batch that is sampled over time, for one command: the first look, the wait, the last look, and the user's
 * interrupt. Each function that looks returns the JtSnapshots of all targets, in order. One thread uses a survey. */
#pragma once

#include "core/target/batch.h"

typedef struct JtSurvey JtSurvey;

/* Takes over the batch, whose targets it opens. Every look is for `demand`, but only the first is `whole`. */
JtSurvey *jt_survey_new(const JtSettings *settings, JtBatch *batch, JtDemand demand);
void jt_survey_free(JtSurvey *survey);

/* Takes over a descriptor that is readable once the user wants to stop. That cuts a look short, and no other follows.
 */
void jt_survey_set_interrupt(JtSurvey *survey, int fd);
bool jt_survey_has_interrupt(const JtSurvey *survey);

/* Before the first look. */

/* Switches an action on in each target that has it, one after the other, and tells `done` of each. */
bool jt_survey_get_exact(JtSurvey *survey, const char *action, JtForce force,
                         void (*done)(const JtOutcome *outcome, const JtIdentity *subject), GError **error);
/* Goes to a time in a recording, written as for --at. */
bool jt_survey_seek(JtSurvey *survey, const char *time, GError **error);

/* A survey begins with one of these three, which then never return NULL. */

/* Looks at once the first time, and after that when the interval is over. NULL once it has been interrupted. */
GPtrArray *jt_survey_next(JtSurvey *survey);
/* If a pane shows rates of a running target, looks twice in quick succession and returns the second look. */
GPtrArray *jt_survey_look_with_rates(JtSurvey *survey);
/* Looks now, at each interval, and when the time is up, unless no target can change any more. Returns the last look
 * that was not cut short, or else the first. `each`, which may be NULL, sees every look up to that one. */
GPtrArray *jt_survey_follow(JtSurvey *survey, double seconds, void (*each)(const GPtrArray *snapshots, void *data),
                            void *data);

/* Whether another look can follow these snapshots. After a seek, that look is at the recording's next sample, and needs
 * no wait. */
bool jt_survey_advance(JtSurvey *survey, const GPtrArray *snapshots);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtSurvey, jt_survey_free)
