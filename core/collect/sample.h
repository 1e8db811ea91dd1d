/* What a plugin can reach while it collects or acts: the source, and the other panes of the same sample. */
#pragma once

#include "core/collect/settings.h"
#include "core/runtime/event_merger.h"
#include "core/runtime/hotspot/replies/event_rings.h"

typedef struct {
    double seconds; /* on a clock that never steps */
    gint64 time;    /* microseconds since 1970 */
} JtMoment;

/* What the viewer wants of a target. */
typedef struct {
    guint32 panes;  /* one bit a plugin, by index */
    guint32 unseen; /* those of them that only alerts need: what is costly and raises none can be left out */
    bool open;      /* the user named or opened it, so jittop may attach */
    bool detail;    /* child tables that cost an extra call are worth fetching */
    bool whole;     /* a one-off read: skip nothing to save cost, and read a pipe to its end */
    bool children;  /* child tables that cost nothing extra are worth sending over a network */
    bool fixed;     /* no later sample asks for other panes, so those need not hear events */
    bool halted;    /* the user has stopped the reading of a file */
    guint32 slow;   /* those of the panes that are only recorded, and are read now and then */
    /* Of a recording. */
    JtPosition position;
    bool history;
    bool every_target; /* instead of one sample, each target's last, with all its alerts */
    /* Of a server's many targets, the one that is being looked at, and the panes that are for it alone. */
    char focus[JT_ID_SIZE];
    guint32 focus_only;
} JtDemand;

struct JtSample {
    JtSource *source;
    const JtSettings *settings;
    JtDemand demand;
    JtMoment now;
    double jit_idle; /* seconds since the compiler last did anything, up to a limit: a `max_age` for its figures */
    struct JtCollector *collector;
    const JtHeard *heard;
    GError *failure; /* a call that went unanswered; the sample's other calls then fail at once */
};

JtMoment jt_moment_now(void);
/* Whether a sample made for `made` has all that `wanted` asks for. */
bool jt_demand_covers(const JtDemand *made, const JtDemand *wanted);

/* Another pane of this sample, collected now if it has not been. Never NULL, but perhaps not ok. */
const JtTable *jt_sample_pane(JtSample *sample, const JtPlugin *plugin);

/* The state of the plugin that this one `uses`. */
void *jt_sample_state(const JtSample *sample, const JtPlugin *plugin);
/* Whether a pane is being collected, or may be later. */
bool jt_sample_may_want(const JtSample *sample, const JtPlugin *plugin);
/* Reads events that a running target gives only when asked, as JtHearings, and hands them to every plugin. */
bool jt_sample_hear(JtSample *sample, unsigned hearings, GError **error);
/* Whether anyone will see this plugin's pane. */
bool jt_sample_is_seen(const JtSample *sample, const JtPlugin *plugin);

/* Whether diagnostic commands may be sent at all, and if not, why. */
bool jt_sample_can_attach(const JtSample *sample, GError **error);

/* Sends a diagnostic command, every time. */
char *jt_sample_run(JtSample *sample, const char *command, GError **error);

/* The reply to a command that only reads. One up to `max_age` seconds old is used again, and so is one from this
 * sample. Once the JVM has said that it lacks the command, it is not asked again. */
char *jt_sample_query(JtSample *sample, const char *command, double max_age, GError **error);

/* The JVM's event rings. */
JtEvents *jt_sample_events(JtSample *sample, GError **error);

/* The program's probe segment, as read for this sample. */
const JtSegment *jt_sample_segment(const JtSample *sample, GError **error);

/* The JVM's hsperfdata, or NULL. */
const JtPerfData *jt_sample_counters(const JtSample *sample);
