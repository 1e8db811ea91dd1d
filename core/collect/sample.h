/* What a plugin can reach while it collects or acts: the subject that answers its questions, and the other panes of
 * the same sample. */
#pragma once

#include "core/collect/settings.h"
#include "core/runtime/questions.h"

/* A plugin's place in one target. */
typedef struct {
    const JtPlugin *plugin;
    void *state;
    JtTable *table; /* the latest, or NULL */
    JtTable *plain; /* that table as the plugin made it, if a note has been added */
    JtTable *empty; /* for a pane that reads this one without needing it */
    bool current;   /* `table` belongs to the sample under way */
} JtSlot;

struct JtSample {
    JtSubject *subject;
    const JtSource *source; /* who the target is, and its process if it runs on this host */
    const JtLook *look;
    const JtHeard *heard;
    const JtSettings *settings;

    /* The rest is the collector's. Sets of panes are one bit each. */
    JtSlot *slots;                   /* by index */
    guint32 listening;               /* the panes that are collected now, or may be later */
    guint32 listeners[JT_JIT_KINDS]; /* those of them that need each kind of event */
    guint32 unseen;
    const GError *end; /* why the target gives no data, or NULL */
    const char *note;  /* of a file that has not been read whole, or NULL */
    bool has_new_note;
    const JtPlugin *asking;     /* whose `collect` is running */
    const JtPlugin *undeclared; /* a pane that it has read without needing it */
};

/* Another pane of this sample, collected now if it has not been. Never NULL, but perhaps not ok.
 * If it is not among the caller's `needs`, the caller's own pane fails, and says so. */
const JtTable *jt_sample_pane(JtSample *sample, const JtPlugin *plugin);

/* The state of another pane, which must be among the caller's `needs` too. */
void *jt_sample_state(JtSample *sample, const JtPlugin *plugin);

/* Whether a pane is being collected, or may be later. */
bool jt_sample_may_want(const JtSample *sample, const JtPlugin *plugin);

/* Whether anyone will see this plugin's pane. */
bool jt_sample_is_seen(const JtSample *sample, const JtPlugin *plugin);

/* Copies into a finished table what its answer leaves out and, if it has no rows, why. */
void jt_table_explain(JtTable *table, const JtBasis *basis);
