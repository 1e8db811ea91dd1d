/* What `check` and `report` share: watching targets for alerts, and the exit status that follows. */
#pragma once

#include "core/target/survey.h"
#include "core/target/tally.h"
#include "tui/cli/app.h"

#define JT_CHECK_FOR_OPTION(given)                                                                                     \
    {                                                                                                                  \
        "for", 0, 0, G_OPTION_ARG_FILENAME, given, "How long to watch (15s; a file is read to its end)", "TIME"        \
    }

typedef struct {
    const char *command;  /* its name, for messages */
    const char *duration; /* the value of --for, or NULL */
    bool trace, force;
    bool prints_queue;                 /* the queue of compiles, which costs a JVM a safepoint */
    const JtPlugin *const *more_panes; /* beside those that can raise an alert; ends with NULL, or is NULL */
    void (*each)(const GPtrArray *snapshots, void *data); /* sees every sample; or NULL */
    void *data;
} JtCheckPlan;

typedef struct {
    JtSurvey *survey;
    JtTally *tally;
    guint32 panes; /* that were asked for */
} JtChecking;

/* Watches the app's targets until the time is up. */
JtChecking *jt_checking_run(const JtApp *app, const JtCheckPlan *plan, GError **error);
void jt_checking_free(JtChecking *checking);

/* Sets the status for an alert. Without one, it fails if nothing could be read from some target. */
bool jt_checking_judge(const JtChecking *checking, JtApp *app, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtChecking, jt_checking_free)
