/* A plugin is one const descriptor: a pane, how it is filled and drawn, and its actions and alert rules.
 */
#pragma once

#include "core/model/canvas.h"
#include "core/model/history.h"
#include "core/model/request.h"
#include "core/model/snapshot.h"
#include "core/runtime/jit_event.h"
#include "core/runtime/look.h"

struct JtSettings;
typedef struct JtSample JtSample;   /* core/collect/sample.h */
typedef struct JtRuleRun JtRuleRun; /* core/collect/alerts.h */

/* All that drawing and keys may read, so that local, remote and replayed targets behave alike. */
typedef struct {
    const JtSnapshot *snapshot;
    const JtHistory *history;
    const JtTable *pane;
    const JtRow *row; /* the selected one, or NULL */
} JtScene;

/* A request is {"action": ID, "arguments": {...}}. */
typedef struct {
    const char *id;
    /* A dry run passes every guard and fills the outcome, but changes nothing. */
    bool (*run)(JtSample *sample, const JtRequest *request, JtOutcome *outcome, GError **error);
} JtAction;

typedef enum { JT_INTENT_SET, JT_INTENT_RAISE, JT_INTENT_LOWER, JT_INTENT_EXCLUDE, JT_INTENT_REMOVE } JtIntent;

/* Turns keys on a row, of any pane, into requests. The first control that applies gets the key. */
typedef struct {
    const char *label; /* in the footer */
    bool (*applies)(const JtScene *scene, JtIntent intent);
    /* For JT_INTENT_SET: what to ask, and the value that Enter alone takes. */
    char *(*question)(const JtScene *scene, char **suggestion);
    /* `typed` is the answer, and NULL for the other intents. */
    json_t *(*request)(const JtScene *scene, JtIntent intent, const char *typed, GError **error);
} JtControl;

typedef struct {
    const char *id;
    JtSeverity severity;
    JtUnit unit;
    double level; /* the default */
    bool below;   /* it fires under the level rather than over it */
    const char *help;
    /* Reads the plugin's own pane, which is ok, and calls jt_rule_passed for each subject. */
    void (*check)(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane);
} JtRule;

/* All that a pane reads. It decides what is gathered and who listens, also in a command that prints only this pane. */
typedef struct {
    unsigned questions;                  /* the JtQuestions that it asks */
    unsigned events;                     /* the kinds that its `read_event` takes, as JT_JIT bits */
    const struct JtPlugin *const *panes; /* those whose table or state it reads; write it with JT_PANES */
} JtNeeds;

#define JT_PANES(...)                                                                                                  \
    .panes = (const struct JtPlugin *const[])                                                                          \
    {                                                                                                                  \
        __VA_ARGS__, NULL                                                                                              \
    }

typedef struct JtPlugin {
    const JtSchema *schema;
    const char *key;  /* the default key of its tab */
    const char *tab;  /* its label, where that is not the pane's id */
    bool continuous;  /* polled on an open target even while it is not shown, to keep peaks and raise alerts */
    bool fleet_wide;  /* the console shows all targets' rows together, so their keys differ across targets */
    bool needs_rates; /* a one-off snapshot looks twice */
    bool on_request;  /* it has no tab, and is printed only when it is named */
    int appeal;       /* the console starts on the available pane that has the most */
    JtNeeds needs;

    /* Private to one target, and to that target's worker. Zeroed at first. */
    size_t state_size;

    void (*clear)(void *state);

    /* Sees each event of the kinds that it needs, from whatever origin. */
    void (*read_event)(void *state, const JtSample *sample, const JtJitEvent *event);

    /* JT_ERROR_UNSUPPORTED makes the pane unavailable; after any other error its last rows stay, marked stale. */
    JtTable *(*collect)(void *state, JtSample *sample, GError **error);
    /* Optional. Redoes, in a pane that a server has just sent, what depends on the viewer's own settings. */
    void (*refit)(JtTable *pane, const struct JtSettings *settings);

    /* All are optional. The header is one line at the top of the screen, drawn from the pane's first row.
     * The summary stands above the rows, and the detail below them and in the detail view. */
    void (*draw_header)(JtPen *pen, const JtScene *scene);
    void (*draw_summary)(JtPen *pen, const JtScene *scene);
    void (*draw_detail)(JtPen *pen, const JtScene *scene);

    /* For the method view: whether a row that does not name a method bears on it all the same. */
    bool (*concerns)(const JtRow *row, const char *method);
    /* Set by the pane in which the console lists the user's thresholds: it fills a row for one. */
    void (*describe_threshold)(JtRow *row, const char *name, bool below, JtUnit unit, double level);
    /* Appends a sentence on how a process ended, from the pane as it last was. Any text so far ends in a full stop. */
    void (*describe_ending)(void *state, const JtTable *pane, GString *text);
    /* For a pane of things that the user sets: a row in words. A recording marks when those change. */
    char *(*describe_setting)(const JtRow *row);
    /* What the console says on exit about a running target, or NULL. */
    char *(*farewell)(const JtSnapshot *snapshot, const JtTable *pane);

    /* The lists end with an empty entry. */
    const JtAction *actions;
    const JtRule *rules;
    const JtControl *control;
    const char *exact_action; /* the action that gets this pane exact figures at some cost to the target, or NULL */
    const char *(*exact_label)(const JtSnapshot *snapshot); /* in the footer; NULL where it does not apply */
    bool exact_lasts; /* it stays on until jittop ends, so `--exact` runs it only for a pane that was named */
} JtPlugin;

#define JT_PANE_BIT(index) (1U << (index))

/* Lists of plugins end with NULL, and the first is the one-row pane that describes a target. */
int jt_plugins_count(const JtPlugin *const *plugins);
/* The index of a pane, in any letter case, or -1 and an error that lists the panes. */
int jt_plugins_find(const JtPlugin *const *plugins, const char *id, GError **error);
/* The index of a plugin, or -1. */
int jt_plugins_index(const JtPlugin *const *plugins, const JtPlugin *plugin);

const JtRule *jt_plugins_find_rule(const JtPlugin *const *plugins, const char *id);
/* *pane is the index of the plugin that has it. `id` may be NULL. */
const JtAction *jt_plugins_find_action(const JtPlugin *const *plugins, const char *id, int *pane, GError **error);
/* The JtSchemas of the panes that a user named, in that order, and their bits. Each name may be a list with commas,
 * and no name means all but those on request. With `lenient`, an unknown pane is passed over. */
GPtrArray *jt_plugins_choose(const JtPlugin *const *plugins, char **names, bool lenient, guint32 *panes,
                             GError **error);
/* The JtSchemas of a set of panes, one bit each. */
GPtrArray *jt_plugins_schemas(const JtPlugin *const *plugins, guint32 panes);

/* A label, the sparkline of a `trend` column of the scene's row, and its value. Nothing, and false, if that is unknown.
 */
bool jt_scene_draw_trend(JtPen *pen, const JtScene *scene, int column, const char *label, double floor, int width);
