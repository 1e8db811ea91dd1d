/* All that is known of one target at one moment. Like a table, it never changes once it is shared. */
#pragma once

#include "core/model/history.h"
#include "core/model/table.h"
#include "core/model/timeline.h"

#define JT_ID_SIZE 128
#define JT_MOST_TARGETS 4096       /* in one sample of a recording */
#define JT_MOST_JSON_TARGETS 65536 /* in one JSON document, which can be a Prometheus's list */
#define JT_MOST_ALERTS 1000

/* The `runtime` of a JVM whose make is not known. */
#define JT_SOME_JVM "jvm"

typedef struct {
    char *id; /* opaque; differs across hosts and restarts */
    char *host;
    int pid;        /* 0 if unknown */
    gint64 started; /* microseconds since 1970; 0 if unknown */
    char *name;
    char *runtime;
    char *version;
    char *address; /* the TARGET that names it from here, or NULL where its pid does */
} JtIdentity;

typedef enum { JT_WARNING, JT_CRITICAL } JtSeverity;

typedef struct {
    char *rule;
    char *subject;
    char *message; /* the evidence, then the advice */
    JtSeverity severity;
    gint64 since;
    gint64 until; /* 0 while it is firing */
    /* Each is NULL in an alert of an earlier jittop. */
    char *evidence, *advice;
    char *pane, *row; /* the id and the key of what is behind it */
} JtAlert;

typedef enum {
    JT_TARGET_LIVE,
    JT_TARGET_FILE,
    JT_TARGET_GONE, /* the panes hold its last data */
} JtTargetState;

/* The answer to "is it the JIT?", worst first. JSON calls it `verdict`. */
typedef enum {
    JT_UNDIAGNOSED, /* the target is not open, or nobody has asked */
    JT_DIAGNOSIS_AT_FAULT,
    JT_DIAGNOSIS_UNKNOWN,
    JT_DIAGNOSIS_WARMING,
    JT_DIAGNOSIS_CLEAR,
} JtDiagnosis;

/* Their words and colours, from JT_DIAGNOSIS_AT_FAULT on. It ends with an empty entry. */
extern const JtWord jt_diagnosis_words[];

typedef struct {
    JtIdentity identity;
    JtTargetState state;
    bool closed;         /* its server lists it, but nobody has opened it */
    gint64 time;         /* microseconds since 1970 */
    double unread;       /* the share of a file that is still to be read */
    GPtrArray *panes;    /* of JtTable */
    GPtrArray *alerts;   /* of JtAlert: the latest resolved ones, then the firing ones, each rule's worst first */
    char *ending;        /* what is known of how the process ended, or NULL */
    bool was_oom_killed; /* known only where it was collected, for the rules */
    JtDiagnosis diagnosis;
    char *summary;        /* the diagnosis as a sentence; NULL while it is undiagnosed */
    JtTimeline *timeline; /* NULL unless it is replayed */
    JtHistory *history;   /* then also the samples up to it, if they were asked for */
} JtSnapshot;

/* Why a snapshot lacks a pane. */
typedef enum { JT_GAP_NO_DATA, JT_GAP_FAILED } JtGap;

void jt_identity_copy(JtIdentity *to, const JtIdentity *from);
void jt_identity_clear(JtIdentity *identity);
/* An opaque id from whatever makes a target unique. */
char *jt_identity_digest(const char *unique);

/* "4242 (com.acme.Shop)", with its address in place of the pid where it has one. */
char *jt_identity_describe(const JtIdentity *identity);

bool jt_identity_is_jvm(const JtIdentity *identity);

JtAlert *jt_alert_copy(const JtAlert *alert);
void jt_alert_free(JtAlert *alert);
/* Whether two JtAlerts are one alert, perhaps at different times. */
gboolean jt_alert_same(const void *left, const void *right);
const char *jt_severity_name(JtSeverity severity);

/* NULL for JT_UNDIAGNOSED. */
const char *jt_diagnosis_name(JtDiagnosis diagnosis);
/* JT_UNDIAGNOSED for NULL, and JT_DIAGNOSIS_UNKNOWN for a name that it does not know. */
JtDiagnosis jt_diagnosis_find(const char *name);

JtSnapshot *jt_snapshot_new(const JtIdentity *identity, JtTargetState state, gint64 time);
/* A copy that can be changed, with the same tables and no history. */
JtSnapshot *jt_snapshot_copy(const JtSnapshot *snapshot);
JtSnapshot *jt_snapshot_ref(const JtSnapshot *snapshot);
void jt_snapshot_unref(JtSnapshot *snapshot);
/* NULL if the pane was not collected, or `snapshot` is NULL. */
const JtTable *jt_snapshot_pane(const JtSnapshot *snapshot, const JtSchema *schema);
/* In a snapshot that is not shared yet. Takes over the table, in place of any of its schema. */
void jt_snapshot_put_pane(JtSnapshot *snapshot, JtTable *pane);
/* A target that has ended adds nothing, since its panes only repeat its last data. */
void jt_snapshot_add_to_history(const JtSnapshot *snapshot, JtHistory *history);
/* Adds an unavailable pane for each of these JtSchemas that it lacks. */
void jt_snapshot_fill_gaps(JtSnapshot *snapshot, const GPtrArray *schemas, const char *reason, JtGap gap);
/* The first row of a pane, or NULL. */
const JtRow *jt_snapshot_first_row(const JtSnapshot *snapshot, const JtSchema *schema);
/* The pane `targets`, and its row; or NULL. A file or a server can leave it out, so it need not be the first. */
const JtTable *jt_snapshot_targets_pane(const JtSnapshot *snapshot);
const JtRow *jt_snapshot_targets_row(const JtSnapshot *snapshot);
/* The row that an alert is about, or NULL if the snapshot no longer has it. */
const JtRow *jt_snapshot_row_behind(const JtSnapshot *snapshot, const JtAlert *alert);
/* Also true of the last sample of a recorded target that ended after it. */
bool jt_snapshot_has_ended(const JtSnapshot *snapshot);
bool jt_identity_is_hotspot(const JtIdentity *identity);
bool jt_snapshot_is_hotspot(const JtSnapshot *snapshot);
const char *jt_target_state_name(JtTargetState state);
/* Live for a name that it does not know. */
JtTargetState jt_target_state_find(const char *name);

GPtrArray *jt_snapshots_new(void);
/* Another list of the same snapshots. */
GPtrArray *jt_snapshots_copy(const GPtrArray *snapshots);
/* NULL if the list, which may be NULL, lacks that id. */
const JtSnapshot *jt_snapshots_find(const GPtrArray *snapshots, const char *id);
/* Keeps those that an id, a pid or part of a name picks; `pid:` and `name:` force one.
 * The living come before the dead. */
void jt_snapshots_pick(GPtrArray *snapshots, const char *selector);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtIdentity, jt_identity_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtSnapshot, jt_snapshot_unref)
