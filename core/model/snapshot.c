#include "core/model/snapshot.h"

#include <string.h>

#define ID_LENGTH 12

static char *valid_copy(const char *text)
{
    return text ? g_utf8_make_valid(text, -1) : NULL;
}

void jt_identity_copy(JtIdentity *to, const JtIdentity *from)
{
    *to = (JtIdentity){
        .id = valid_copy(from->id),
        .host = valid_copy(from->host),
        .pid = from->pid,
        .started = from->started,
        .name = valid_copy(from->name),
        .runtime = valid_copy(from->runtime),
        .version = valid_copy(from->version),
        .address = valid_copy(from->address),
    };
}

void jt_identity_clear(JtIdentity *identity)
{
    g_free(identity->id);
    g_free(identity->host);
    g_free(identity->name);
    g_free(identity->runtime);
    g_free(identity->version);
    g_free(identity->address);
    *identity = (JtIdentity){0};
}

char *jt_identity_digest(const char *unique)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, unique, -1);
    return g_strndup(digest, ID_LENGTH);
}

char *jt_identity_describe(const JtIdentity *identity)
{
    if (identity->address && !g_str_equal(identity->address, identity->name))
        return g_strdup_printf("%s (%s)", identity->address, identity->name);
    if (!identity->address && identity->pid)
        return g_strdup_printf("%d (%s)", identity->pid, identity->name);
    return g_strdup(identity->name);
}

JtAlert *jt_alert_copy(const JtAlert *alert)
{
    JtAlert *copy = g_memdup2(alert, sizeof *alert);
    copy->rule = valid_copy(alert->rule);
    copy->subject = valid_copy(alert->subject);
    copy->message = valid_copy(alert->message);
    copy->evidence = valid_copy(alert->evidence);
    copy->advice = valid_copy(alert->advice);
    copy->pane = valid_copy(alert->pane);
    copy->row = valid_copy(alert->row);
    return copy;
}

void jt_alert_free(JtAlert *alert)
{
    g_free(alert->rule);
    g_free(alert->subject);
    g_free(alert->message);
    g_free(alert->evidence);
    g_free(alert->advice);
    g_free(alert->pane);
    g_free(alert->row);
    g_free(alert);
}

gboolean jt_alert_same(const void *left, const void *right)
{
    const JtAlert *a = left;
    const JtAlert *b = right;
    return a->since == b->since && g_str_equal(a->rule, b->rule) && g_str_equal(a->subject, b->subject);
}

const char *jt_severity_name(JtSeverity severity)
{
    return severity == JT_CRITICAL ? "critical" : "warning";
}

const JtWord jt_diagnosis_words[] = {
    {"at-fault", JT_STYLE_BAD},
    {"unknown", JT_STYLE_WARNING},
    {"warming", JT_STYLE_ACCENT},
    {"clear", JT_STYLE_GOOD},
    {0},
};

const char *jt_diagnosis_name(JtDiagnosis diagnosis)
{
    return diagnosis == JT_UNDIAGNOSED ? NULL : jt_diagnosis_words[diagnosis - JT_DIAGNOSIS_AT_FAULT].text;
}

JtDiagnosis jt_diagnosis_find(const char *name)
{
    if (!name)
        return JT_UNDIAGNOSED;
    for (JtDiagnosis each = JT_DIAGNOSIS_AT_FAULT; each <= JT_DIAGNOSIS_CLEAR; each++)
        if (g_str_equal(name, jt_diagnosis_name(each)))
            return each;
    return JT_DIAGNOSIS_UNKNOWN;
}

JtSnapshot *jt_snapshot_new(const JtIdentity *identity, JtTargetState state, gint64 time)
{
    JtSnapshot *snapshot = g_atomic_rc_box_new0(JtSnapshot);
    jt_identity_copy(&snapshot->identity, identity);
    snapshot->state = state;
    snapshot->time = time;
    snapshot->panes = g_ptr_array_new_with_free_func((GDestroyNotify)jt_table_unref);
    snapshot->alerts = g_ptr_array_new_with_free_func((GDestroyNotify)jt_alert_free);
    return snapshot;
}

JtSnapshot *jt_snapshot_copy(const JtSnapshot *snapshot)
{
    JtSnapshot *copy = jt_snapshot_new(&snapshot->identity, snapshot->state, snapshot->time);
    copy->closed = snapshot->closed;
    copy->unread = snapshot->unread;
    copy->ending = g_strdup(snapshot->ending);
    copy->was_oom_killed = snapshot->was_oom_killed;
    copy->diagnosis = snapshot->diagnosis;
    copy->summary = g_strdup(snapshot->summary);
    copy->timeline = snapshot->timeline ? jt_timeline_ref(snapshot->timeline) : NULL;
    for (guint i = 0; i < snapshot->panes->len; i++)
        g_ptr_array_add(copy->panes, jt_table_ref(snapshot->panes->pdata[i]));
    for (guint i = 0; i < snapshot->alerts->len; i++)
        g_ptr_array_add(copy->alerts, jt_alert_copy(snapshot->alerts->pdata[i]));
    return copy;
}

JtSnapshot *jt_snapshot_ref(const JtSnapshot *snapshot)
{
    return g_atomic_rc_box_acquire((JtSnapshot *)snapshot);
}

static void clear_snapshot(void *data)
{
    JtSnapshot *snapshot = data;
    jt_identity_clear(&snapshot->identity);
    g_ptr_array_unref(snapshot->panes);
    g_ptr_array_unref(snapshot->alerts);
    g_free(snapshot->ending);
    g_free(snapshot->summary);
    g_clear_pointer(&snapshot->timeline, jt_timeline_unref);
    g_clear_pointer(&snapshot->history, jt_history_free);
}

void jt_snapshot_unref(JtSnapshot *snapshot)
{
    g_atomic_rc_box_release_full(snapshot, clear_snapshot);
}

const JtTable *jt_snapshot_pane(const JtSnapshot *snapshot, const JtSchema *schema)
{
    for (guint i = 0; snapshot && i < snapshot->panes->len; i++) {
        const JtTable *pane = snapshot->panes->pdata[i];
        if (pane->schema == schema)
            return pane;
    }
    return NULL;
}

void jt_snapshot_put_pane(JtSnapshot *snapshot, JtTable *pane)
{
    for (guint i = 0; i < snapshot->panes->len; i++) {
        JtTable *old = snapshot->panes->pdata[i];
        if (old->schema == pane->schema) {
            snapshot->panes->pdata[i] = pane;
            jt_table_unref(old);
            return;
        }
    }
    g_ptr_array_add(snapshot->panes, pane);
}

void jt_snapshot_add_to_history(const JtSnapshot *snapshot, JtHistory *history)
{
    if (snapshot->state != JT_TARGET_GONE)
        jt_history_add(history, snapshot->panes);
}

void jt_snapshot_fill_gaps(JtSnapshot *snapshot, const GPtrArray *schemas, const char *reason, JtGap gap)
{
    for (guint i = 0; i < schemas->len; i++) {
        if (jt_snapshot_pane(snapshot, schemas->pdata[i]))
            continue;
        JtTable *pane = jt_table_new_without_data(schemas->pdata[i], NULL, reason);
        pane->failed = gap == JT_GAP_FAILED;
        g_ptr_array_add(snapshot->panes, pane);
    }
}

const JtRow *jt_snapshot_first_row(const JtSnapshot *snapshot, const JtSchema *schema)
{
    const JtTable *pane = jt_snapshot_pane(snapshot, schema);
    return jt_table_length(pane) ? jt_table_row(pane, 0) : NULL;
}

const JtTable *jt_snapshot_targets_pane(const JtSnapshot *snapshot)
{
    for (guint i = 0; i < snapshot->panes->len; i++) {
        const JtTable *pane = snapshot->panes->pdata[i];
        if (g_str_equal(pane->schema->id, "targets"))
            return pane;
    }
    return NULL;
}

const JtRow *jt_snapshot_targets_row(const JtSnapshot *snapshot)
{
    const JtTable *pane = jt_snapshot_targets_pane(snapshot);
    return jt_table_length(pane) ? jt_table_row(pane, 0) : NULL;
}

const JtRow *jt_snapshot_row_behind(const JtSnapshot *snapshot, const JtAlert *alert)
{
    for (guint i = 0; alert->row && i < snapshot->panes->len; i++) {
        const JtTable *pane = snapshot->panes->pdata[i];
        if (g_strcmp0(pane->schema->id, alert->pane) == 0)
            return jt_table_find(pane, alert->row);
    }
    return NULL;
}

bool jt_snapshot_has_ended(const JtSnapshot *snapshot)
{
    return snapshot->state == JT_TARGET_GONE || snapshot->ending;
}

bool jt_identity_is_jvm(const JtIdentity *identity)
{
    static const char *const jvms[] = {"hotspot", "openj9", JT_SOME_JVM, NULL};
    return identity->runtime && g_strv_contains(jvms, identity->runtime);
}

bool jt_identity_is_hotspot(const JtIdentity *identity)
{
    return g_strcmp0(identity->runtime, "hotspot") == 0;
}

bool jt_snapshot_is_hotspot(const JtSnapshot *snapshot)
{
    return jt_identity_is_hotspot(&snapshot->identity);
}

const char *jt_target_state_name(JtTargetState state)
{
    static const char *const names[] = {
        [JT_TARGET_LIVE] = "live", [JT_TARGET_FILE] = "file", [JT_TARGET_GONE] = "gone"};
    return names[state];
}

JtTargetState jt_target_state_find(const char *name)
{
    JtTargetState state = JT_TARGET_GONE;
    while (state != JT_TARGET_LIVE && g_strcmp0(name, jt_target_state_name(state)) != 0)
        state--;
    return state;
}

GPtrArray *jt_snapshots_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)jt_snapshot_unref);
}

GPtrArray *jt_snapshots_copy(const GPtrArray *snapshots)
{
    GPtrArray *copy = jt_snapshots_new();
    for (guint i = 0; i < snapshots->len; i++)
        g_ptr_array_add(copy, jt_snapshot_ref(snapshots->pdata[i]));
    return copy;
}

const JtSnapshot *jt_snapshots_find(const GPtrArray *snapshots, const char *id)
{
    for (guint i = 0; snapshots && i < snapshots->len; i++)
        if (g_str_equal(((const JtSnapshot *)snapshots->pdata[i])->identity.id, id))
            return snapshots->pdata[i];
    return NULL;
}

/* From worst to best. */
typedef enum { NO_MATCH, MATCHES_DEAD, MATCHES_LIVING, MATCHES_ID } Match;

static bool has_pid(const JtIdentity *who, const char *digits)
{
    return who->pid && g_str_equal(jt_format(JT_ID, who->pid).text, digits);
}

static bool has_pid_or_name(const JtIdentity *who, const char *selector)
{
    if (g_ascii_strncasecmp(selector, "pid:", strlen("pid:")) == 0)
        return has_pid(who, selector + strlen("pid:"));
    if (g_ascii_strncasecmp(selector, "name:", strlen("name:")) == 0)
        return strcasestr(who->name, selector + strlen("name:")) != NULL;
    if (strspn(selector, G_CSET_DIGITS) == strlen(selector))
        return has_pid(who, selector);
    return strcasestr(who->name, selector) != NULL;
}

static Match match(const JtSnapshot *snapshot, const char *selector)
{
    if (g_str_equal(snapshot->identity.id, selector))
        return MATCHES_ID;
    if (!has_pid_or_name(&snapshot->identity, selector))
        return NO_MATCH;
    return snapshot->state == JT_TARGET_GONE ? MATCHES_DEAD : MATCHES_LIVING;
}

void jt_snapshots_pick(GPtrArray *snapshots, const char *selector)
{
    Match best = MATCHES_DEAD;
    for (guint i = 0; i < snapshots->len; i++)
        best = MAX(best, match(snapshots->pdata[i], selector));
    for (guint i = snapshots->len; i-- > 0;)
        if (match(snapshots->pdata[i], selector) < best)
            g_ptr_array_remove_index(snapshots, i);
}
