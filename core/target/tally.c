#include "core/target/tally.h"

#include "core/model/census.h"
#include "core/model/error.h"
#include "core/model/standing.h"
#include "core/model/targets_pane.h"

static void free_entry(void *data)
{
    JtTallyEntry *entry = data;
    jt_snapshot_unref(entry->snapshot);
    g_free(entry);
}

JtTally *jt_tally_new(const JtPlugin *const *plugins)
{
    JtTally *tally = g_new(JtTally, 1);
    tally->plugins = plugins;
    tally->entries = g_ptr_array_new_with_free_func(free_entry);
    tally->by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return tally;
}

void jt_tally_free(JtTally *tally)
{
    g_ptr_array_unref(tally->entries);
    g_hash_table_unref(tally->by_id);
    g_free(tally);
}

static bool is_by_metrics(const JtTally *tally, const JtSnapshot *snapshot)
{
    return jt_target_row_is_from_metrics(jt_snapshot_first_row(snapshot, tally->plugins[0]->schema));
}

static bool has_fallen_silent(const JtTally *tally, const JtSnapshot *snapshot)
{
    if (!is_by_metrics(tally, snapshot) || snapshot->state == JT_TARGET_GONE)
        return false;
    return jt_snapshot_pane(snapshot, tally->plugins[0]->schema)->state != JT_PANE_OK;
}

/* Metrics tell nothing of an end: another process just takes the place. */
static void note_end(JtTallyEntry *entry, gint64 time)
{
    entry->snapshot->state = JT_TARGET_GONE;
    entry->read = true;
    for (guint i = 0; i < entry->snapshot->alerts->len; i++) {
        JtAlert *alert = entry->snapshot->alerts->pdata[i];
        if (!alert->until)
            alert->until = time;
    }
}

/* A URL that does not answer at first stands under an id of its own, and then gives way to its targets. */
static void settle_missing(JtTally *tally, const GPtrArray *snapshots)
{
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < snapshots->len; i++)
        g_hash_table_add(present, ((const JtSnapshot *)snapshots->pdata[i])->identity.id);
    for (guint i = tally->entries->len; i-- > 0;) {
        JtTallyEntry *entry = tally->entries->pdata[i];
        const char *id = entry->snapshot->identity.id;
        if (g_hash_table_contains(present, id))
            continue;
        if (!entry->read && entry->snapshot->alerts->len == 0) {
            g_hash_table_remove(tally->by_id, id);
            g_ptr_array_remove_index(tally->entries, i);
        } else if (is_by_metrics(tally, entry->snapshot)) {
            note_end(entry, g_get_real_time());
        }
    }
}

static JtTallyEntry *entry_for(JtTally *tally, const JtSnapshot *snapshot)
{
    JtTallyEntry *entry = g_hash_table_lookup(tally->by_id, snapshot->identity.id);
    if (entry)
        return entry;
    entry = g_new0(JtTallyEntry, 1);
    g_hash_table_insert(tally->by_id, g_strdup(snapshot->identity.id), entry);
    entry->snapshot = jt_snapshot_new(&snapshot->identity, snapshot->state, 0);
    g_ptr_array_add(tally->entries, entry);
    return entry;
}

static gboolean goes_on_as(const void *seen, const void *later)
{
    const JtAlert *one = seen;
    const JtAlert *other = later;
    return !one->until && g_str_equal(one->rule, other->rule) && g_str_equal(one->subject, other->subject);
}

/* A Prometheus's list and the JVM that is opened from it give one alert two beginnings. */
static bool find_alert(GPtrArray *seen, const JtAlert *alert, const JtSnapshot *snapshot, guint *place)
{
    if (g_ptr_array_find_with_equal_func(seen, alert, jt_alert_same, place))
        return true;
    return !alert->until && jt_snapshot_is_from_prometheus(snapshot) &&
           g_ptr_array_find_with_equal_func(seen, alert, goes_on_as, place);
}

static void merge_alerts(GPtrArray *seen, const JtSnapshot *snapshot)
{
    for (guint i = 0; i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        /* A server also tells of alerts that were over before the check began. */
        bool counts = !alert->until || snapshot->state == JT_TARGET_FILE;
        guint place = 0;
        if (find_alert(seen, alert, snapshot, &place)) {
            jt_alert_free(seen->pdata[place]);
            seen->pdata[place] = jt_alert_copy(alert);
        } else if (counts && seen->len < JT_MOST_ALERTS) {
            g_ptr_array_add(seen, jt_alert_copy(alert));
        }
    }
}

/* The overview is always there. Of a file, any other pane has only what was saved on purpose. */
static bool tells_of_jit(const JtPlugin *const *plugins, const JtSnapshot *snapshot, const JtTable *pane)
{
    for (int i = 0; plugins[i]; i++) {
        if (plugins[i]->schema != pane->schema)
            continue;
        bool is_saved = snapshot->state == JT_TARGET_FILE && !plugins[i]->conclude && pane->rows->len > 0;
        return is_saved || !jt_plugin_is(plugins[i], JT_BACKGROUND);
    }
    return true;
}

/* Prometheus tells only of the alerts that fire, so one that it no longer tells of is over. */
static void resolve_missing_alerts(GPtrArray *seen, const JtSnapshot *snapshot)
{
    for (guint i = 0; i < seen->len; i++) {
        JtAlert *alert = seen->pdata[i];
        if (!alert->until && !g_ptr_array_find_with_equal_func(snapshot->alerts, alert, jt_alert_same, NULL))
            alert->until = snapshot->time;
    }
}

/* It has no panes to conclude from, so the verdicts that it came with stand, and at-fault lasts. */
static void conclude_listed(const JtTally *tally, JtTallyEntry *entry, const JtSnapshot *before,
                            const JtSnapshot *latest)
{
    JtSnapshot *whole = entry->snapshot;
    if (jt_snapshot_standing(latest) != JT_STANDS_UNJUDGED || whole->state == JT_TARGET_GONE)
        resolve_missing_alerts(whole->alerts, latest);
    if (before->diagnosis == JT_DIAGNOSIS_AT_FAULT && whole->diagnosis != JT_DIAGNOSIS_AT_FAULT) {
        whole->diagnosis = before->diagnosis;
        g_free(whole->summary);
        whole->summary = g_strdup(before->summary);
    }
    if (whole->alerts->len > 0)
        jt_snapshot_put_standing_of_watch(whole, tally->plugins[0]->schema);
    entry->read = jt_snapshot_standing(whole) != JT_STANDS_UNJUDGED;
}

/* Prometheus has the figures of a JVM that nobody has judged, and no rule runs on those. */
static bool has_only_figures(const JtSnapshot *snapshot)
{
    return jt_snapshot_is_from_prometheus(snapshot) && jt_snapshot_standing(snapshot) == JT_STANDS_UNJUDGED;
}

static void update_entry(const JtTally *tally, JtTallyEntry *entry, const JtSnapshot *snapshot)
{
    g_autoptr(JtSnapshot) before = entry->snapshot;
    entry->snapshot = jt_snapshot_copy(snapshot);
    g_ptr_array_unref(entry->snapshot->alerts);
    entry->snapshot->alerts = g_ptr_array_ref(before->alerts);
    merge_alerts(entry->snapshot->alerts, snapshot);
    if (jt_snapshot_is_only_listed(snapshot)) {
        conclude_listed(tally, entry, before, snapshot);
        return;
    }
    for (guint i = 1; i < snapshot->panes->len && !has_only_figures(snapshot); i++) {
        const JtTable *pane = snapshot->panes->pdata[i];
        if (pane->state != JT_PANE_UNAVAILABLE && tells_of_jit(tally->plugins, snapshot, pane))
            entry->read = true;
    }
    if (has_fallen_silent(tally, snapshot)) /* as in a Prometheus's list, such a one does not pass */
        entry->read = false;
    jt_plugins_conclude_late(tally->plugins, entry->snapshot);
    jt_plugins_conclude(tally->plugins, entry->snapshot, JT_WHOLE_WATCH);
}

void jt_tally_add(JtTally *tally, const GPtrArray *snapshots)
{
    settle_missing(tally, snapshots);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        update_entry(tally, entry_for(tally, snapshot), snapshot);
    }
}

bool jt_tally_has_alerts(const JtTally *tally)
{
    for (guint i = 0; i < tally->entries->len; i++) {
        const JtTallyEntry *entry = tally->entries->pdata[i];
        if (entry->snapshot->alerts->len)
            return true;
    }
    return false;
}

/* That of the first pane that failed, or else the note of a file or a listed JVM, or else that of the first pane that
 * is not ok. */
static const char *reason_unread(const JtSnapshot *snapshot)
{
    const JtTable *first_lacking = NULL;
    for (guint i = 0; i < snapshot->panes->len; i++) {
        const JtTable *pane = snapshot->panes->pdata[i];
        if (pane->state == JT_PANE_OK)
            continue;
        if (pane->failed)
            return pane->reason;
        if (!first_lacking)
            first_lacking = pane;
    }
    bool has_own_note = snapshot->state == JT_TARGET_FILE || jt_snapshot_is_from_prometheus(snapshot);
    const char *note = has_own_note ? jt_row_text(jt_snapshot_targets_row(snapshot), JT_TARGETS_NOTE) : NULL;
    if (note)
        return note;
    return first_lacking ? first_lacking->reason : "it has no pane";
}

bool jt_tally_check_read(const JtTally *tally, GError **error)
{
    const JtSnapshot *unread = NULL;
    bool any_read = false;
    for (guint i = 0; i < tally->entries->len; i++) {
        const JtTallyEntry *entry = tally->entries->pdata[i];
        if (entry->read)
            any_read = true;
        else if (!unread || !entry->snapshot->closed)
            unread = entry->snapshot;
    }
    if (!unread || (unread->closed && any_read))
        return true;
    g_autofree char *who = jt_snapshot_describe(unread);
    if (has_fallen_silent(tally, unread))
        return jt_fail(error, JT_ERROR_FAILED, "could not read %s to the end: %s", who, reason_unread(unread));
    return jt_fail(error, JT_ERROR_FAILED, "could read nothing to check from %s: %s", who, reason_unread(unread));
}
