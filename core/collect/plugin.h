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
struct JtRemedies;                  /* plugins/remedies.h */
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

/* Turns the stop key into a request, in whichever pane it is pressed. The scene may have no pane. */
typedef struct {
    bool (*is_called_for)(const JtScene *scene); /* whether the footer names the key, which works in any case */
    json_t *(*request)(const JtScene *scene);
} JtStopping;

/* What a conclusion covers: the alerts that are firing, or those that have resolved too. */
typedef enum { JT_NOW, JT_WHOLE_WATCH } JtSpan;

/* What an alert does to the verdict. */
typedef enum {
    JT_BLAMES_NOTHING,
    JT_BLAMES_JIT,
    JT_BLAMES_PROGRAM, /* it is no fault of a JIT, so it decides the verdict only of a target that has none */
    JT_BLAMES_SAVER,   /* the JIT, whose saver it is; but one that is mapped from metrics is the program's */
} JtBlame;

typedef struct {
    const char *id;
    JtSeverity severity;
    JtUnit unit;
    double level; /* the default */
    bool below;   /* it fires under the level rather than over it */
    bool at_end;  /* it runs only once the target has ended, on the pane's last rows */
    JtBlame blame;
    /* Optional: whether that blame does not hold for this alert, which is then a finding and no more. */
    bool (*is_excused)(const JtSnapshot *snapshot, const JtAlert *alert, JtSpan span);
    /* Optional, for an alert that is the whole story, as a crash is: the verdict that the row behind it calls for,
     * whatever else has fired, and its clause. */
    JtDiagnosis (*settle)(const JtRow *row, char **gist);
    /* Optional: adds what a next launch would need to avoid the alert with that row behind it. */
    void (*remedy)(const JtSnapshot *snapshot, const JtRow *row, struct JtRemedies *remedies);
    /* A clause for the verdict's sentence. {} stands for the subject, and {is|was} gives the present and the past. */
    const char *gist;
    const char *help;
    /* Reads the plugin's own pane, which is ok or has the last rows of a target that has ended, and calls
     * jt_rule_passed for each subject. */
    void (*check)(JtRuleRun *run, const JtSnapshot *snapshot, const JtTable *pane);
} JtRule;

/* All that a pane reads. It decides what is gathered and who listens, also in a command that prints only this pane. */
typedef struct {
    unsigned questions;                  /* the JtQuestions that it asks */
    unsigned events;                     /* the kinds that its `read_event` takes, as JT_JIT bits */
    const struct JtPlugin *const *panes; /* those whose table or state it reads; write it with JT_PANES */
    bool panes_only_if_running;          /* it never reads those of a file, which is then not searched for them */
} JtNeeds;

#define JT_PANES(...)                                                                                                  \
    .panes = (const struct JtPlugin *const[])                                                                          \
    {                                                                                                                  \
        __VA_ARGS__, NULL                                                                                              \
    }

typedef struct {
    const char *key;   /* its default key */
    const char *label; /* where that is not the pane's id */
    int rank;          /* its place among the tabs, from 1. Those without one follow, in the order of the registry */
    int appeal;        /* the overview has the top rows of the panes with the most, and never of one below 0 */
    bool rare;         /* few targets fill it, so it has a tab only once it has had rows */
    bool costly;       /* showing it costs a JVM safepoints or calls, so only the user asks for that */
} JtTab;

typedef enum {
    JT_CONTINUOUS = 1 << 0,  /* polled on an open target even while it is not shown, to keep peaks and raise alerts */
    JT_ALWAYS_SEEN = 1 << 1, /* polled in full there too, and sent by a server, since its rows are always wanted */
    JT_FLEET_WIDE = 1 << 2,  /* the console shows all targets' rows together, so their keys differ across targets */
    JT_NEEDS_RATES = 1 << 3, /* a one-off snapshot looks twice, unless `one_look_is_enough` */
    JT_ON_REQUEST = 1 << 4,  /* it has no tab, and is printed only when it is named */
    JT_LISTS_PATTERNS = 1 << 5,  /* a row names many methods, so it does not open the view of one */
    JT_SEEN_BY_SCRAPES = 1 << 6, /* polled in full while a server's metrics are being read, since some come from it */
    JT_ACTS_IN_MEMORY = 1 << 7,  /* its actions go through the target's memory, and attach to nothing */
    JT_OUTLIVES_TARGET = 1 << 8, /* it is not read from the target, so it is collected also once that has ended */
    JT_BACKGROUND = 1 << 9,      /* it can be read where the JIT cannot, so it is too little for "no alert" */
} JtTrait;

/* Private to one target, and to that target's worker. Zeroed at first. */
typedef struct {
    size_t size;
    void (*clear)(void *state); /* optional */
} JtStateKind;

/* A row of the overview, as the console shows it. Any text but the subject may be NULL. */
typedef struct {
    const char *subject;
    bool is_method; /* the subject may be shortened at its package */
    const char *label;
    bool is_over;
    const char *mark; /* one character */
    JtStyle style;
    const char *evidence;
    const char *advice;
    const char *pane; /* the id of the pane that has the row behind it */
    const char *row;  /* that row's key */
} JtFindingCard;

/* A few lines about another pane. The scene has that pane, which has rows, and its first row. What the pen's box has no
 * room for is clipped. */
typedef struct {
    const char *title;
    const struct JtPlugin *plugin;
    void (*draw)(JtPen *pen, const JtScene *scene);
} JtOverviewGlance;

/* What the console draws in place of a table, for the pane that concludes. */
typedef struct {
    void (*gauges)(JtPen *pen, const JtScene *scene); /* under the verdict. The scene may have no pane */
    JtFindingCard (*finding)(const JtRow *row);
    const JtOverviewGlance *glances; /* for the lines that the findings leave; ends with an empty entry */
} JtOverviewDrawing;

/* Each is optional. */
typedef struct {
    const JtOverviewDrawing *overview;
    void (*header)(JtPen *pen, const JtScene *scene);  /* one line at the top of the screen, from the first row */
    void (*summary)(JtPen *pen, const JtScene *scene); /* above the rows */
    void (*detail)(JtPen *pen, const JtScene *scene);  /* below them, and in the detail view */
    /* A sentence or two on the row, or NULL. The detail view opens with it, and for a method with every pane's. */
    char *(*gist)(const JtScene *scene);
} JtDrawing;

/* For a pane that can have exact figures at some cost to the target. */
typedef struct {
    const char *action;
    const char *(*label)(const JtSnapshot *snapshot); /* in the footer; NULL where the action does not apply */
    bool lasts; /* it stays on until jittop ends, so `--exact` runs it only for a pane that was named */
} JtExact;

/* For a pane of things that the user sets. Each is optional. */
typedef struct {
    const JtControl *control;
    /* A row in words. A recording marks when those change. */
    char *(*describe)(const JtRow *row);
    /* For the view of one method: whether a row bears on it. */
    bool (*covers)(const JtRow *row, const char *method);
    /* Fills a row for one of the user's thresholds. The console lists them in the pane that has this. */
    void (*describe_threshold)(JtRow *row, const char *name, bool below, JtUnit unit, double level);
    /* What the console says on exit about a running target, or NULL. */
    char *(*farewell)(const JtSnapshot *snapshot, const JtTable *pane);
} JtEditing;

/* What is known of how a process ended. */
typedef struct {
    GString *text; /* whole sentences */
    bool was_oom_killed;
} JtEndNotes;

/* Only `schema` and `collect` are required. */
typedef struct JtPlugin {
    const JtSchema *schema;
    JtTab tab;
    unsigned traits; /* JtTraits */
    JtNeeds needs;
    JtStateKind state;

    /* Sees each event of the kinds that it needs, from whatever origin. */
    void (*read_event)(void *state, const JtSample *sample, const JtJitEvent *event);
    /* JT_ERROR_UNSUPPORTED and JT_ERROR_SWITCHED_OFF make the pane unavailable. After any other error its last rows
     * stay, marked stale. */
    JtTable *(*collect)(void *state, JtSample *sample, GError **error);
    /* Optional, with JT_NEEDS_RATES: whether this first look at a local process has left no figure for a second. */
    bool (*one_look_is_enough)(const JtSnapshot *first, const JtTable *pane);
    /* For the one pane that sums up the others and the alerts. It puts itself and the diagnosis in a snapshot that is
     * not shared yet, and reads only that snapshot. */
    void (*conclude)(JtSnapshot *snapshot, const struct JtPlugin *const *plugins, JtSpan span);
    /* Redoes, in a pane that a server has just sent, what depends on the viewer's own settings. */
    void (*refit)(JtTable *pane, const struct JtSettings *settings);
    /* Adds what it knows of how a process ended, from the pane as it last was. */
    void (*describe_ending)(void *state, const JtTable *pane, JtEndNotes *ending);

    JtDrawing draw;
    const JtRule *rules;     /* ends with an empty entry */
    const JtAction *actions; /* so does this */
    JtExact exact;
    JtEditing editing;
    const JtStopping *stopping;
} JtPlugin;

#define JT_PANE_BIT(index) (1U << (index))

static inline bool jt_plugin_is(const JtPlugin *plugin, JtTrait trait)
{
    return plugin->traits & trait;
}

/* Lists of plugins end with NULL, and the first is the one-row pane that describes a target. */
int jt_plugins_count(const JtPlugin *const *plugins);
/* The index of a pane, in any letter case, or -1 and an error that lists the panes. */
int jt_plugins_find(const JtPlugin *const *plugins, const char *id, GError **error);
/* The index of a plugin, or -1. */
int jt_plugins_index(const JtPlugin *const *plugins, const JtPlugin *plugin);

/* The set of panes, one bit each, of a list that may be NULL. */
guint32 jt_plugins_set(const JtPlugin *const *plugins, const JtPlugin *const *chosen);

/* Has the plugin that concludes do so, if the snapshot has its pane. The snapshot is not shared yet. */
void jt_plugins_conclude(const JtPlugin *const *plugins, JtSnapshot *snapshot, JtSpan span);
/* The same for the snapshot of an open target that an earlier jittop has made, which has neither pane nor verdict. */
void jt_plugins_conclude_late(const JtPlugin *const *plugins, JtSnapshot *snapshot);

const JtRule *jt_plugins_find_rule(const JtPlugin *const *plugins, const char *id);
/* *pane is the index of the plugin that has it. `id` may be NULL. */
const JtAction *jt_plugins_find_action(const JtPlugin *const *plugins, const char *id, int *pane, GError **error);
/* Whether that action is of a plugin that is JT_ACTS_IN_MEMORY. */
bool jt_plugins_act_in_memory(const JtPlugin *const *plugins, const char *id);

typedef enum { JT_UNKNOWN_PANE_FAILS, JT_UNKNOWN_PANE_IS_SKIPPED } JtUnknownPane;

/* The JtSchemas of the panes that a user named, in that order, and their bits. Each name may be a list with commas,
 * and no name means all but those on request.  */
GPtrArray *jt_plugins_choose(const JtPlugin *const *plugins, char **names, JtUnknownPane unknown, guint32 *panes,
                             GError **error);
/* The JtSchemas of a set of panes, one bit each. */
GPtrArray *jt_plugins_schemas(const JtPlugin *const *plugins, guint32 panes);

/* A `one_look_is_enough` for a pane whose rates are all of its rows: it has none, and has left none out. */
bool jt_pane_has_nothing_to_measure(const JtSnapshot *first, const JtTable *pane);

/* A label, the sparkline of a `trend` column of the scene's row, and its value. Nothing, and false, if that is unknown.
 */
bool jt_scene_draw_trend(JtPen *pen, const JtScene *scene, int column, const char *label, double floor, int width);
