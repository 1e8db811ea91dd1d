#include "core/collect/alerts.h"

#include "core/model/text.h"

typedef struct {
    JtAlert alert;
    const JtSchema *pane;
    gint64 last_reported;
} Entry;

struct JtAlerter {
    const JtSettings *settings;
    GPtrArray *firing;   /* of Entry */
    GPtrArray *resolved; /* of JtAlert, oldest first */
};

struct JtRuleRun {
    JtAlerter *alerter;
    const JtRule *rule;
    const JtSchema *pane;
    double level;
    gint64 time;
    int reported;
    bool only_rewords; /* the alerts that are firing, and raises none */
};

JtAlerter *jt_alerter_new(const JtSettings *settings)
{
    JtAlerter *alerter = g_new(JtAlerter, 1);
    alerter->settings = settings;
    alerter->firing = g_ptr_array_new_with_free_func((GDestroyNotify)jt_alert_free);
    alerter->resolved = g_ptr_array_new_with_free_func((GDestroyNotify)jt_alert_free);
    return alerter;
}

void jt_alerter_free(JtAlerter *alerter)
{
    g_ptr_array_unref(alerter->firing);
    g_ptr_array_unref(alerter->resolved);
    g_free(alerter);
}

static Entry *find_firing(const JtRuleRun *run, const char *subject)
{
    for (guint i = 0; i < run->alerter->firing->len; i++) {
        Entry *entry = run->alerter->firing->pdata[i];
        if (g_str_equal(entry->alert.rule, run->rule->id) && g_str_equal(entry->alert.subject, subject))
            return entry;
    }
    return NULL;
}

double jt_rule_level(const JtRuleRun *run)
{
    return run->level;
}

bool jt_rule_passed(const JtRuleRun *run, const char *subject, double value)
{
    double excess = run->rule->below ? run->level - value : value - run->level;
    if (run->reported >= JT_ALERTS_A_RULE || !(excess >= -run->level * JT_ALERT_MARGIN))
        return false;
    return excess > 0 || (run->level > 0 && find_firing(run, subject));
}

const JtSettings *jt_rule_settings(const JtRuleRun *run)
{
    return run->alerter->settings;
}

static void describe_case(JtAlert *alert, JtCase about, const char *evidence)
{
    g_free(alert->message);
    alert->message = g_strjoin("; ", evidence, about.advice, NULL);
    jt_set_text(&alert->evidence, evidence);
    jt_set_text(&alert->advice, about.advice);
    jt_set_text(&alert->pane, about.row ? about.row->schema->id : NULL);
    jt_set_text(&alert->row, about.row ? about.row->key : NULL);
}

void jt_rule_report(JtRuleRun *run, JtCase about, const char *format, ...)
{
    Entry *entry = find_firing(run, about.subject);
    if (entry && entry->last_reported == run->time)
        return; /* two rows of one name: the first is the worse */
    if (!entry && run->only_rewords)
        return;
    if (!entry) {
        entry = g_new0(Entry, 1);
        entry->alert = (JtAlert){
            .rule = g_strdup(run->rule->id),
            .subject = g_strdup(about.subject),
            .severity = run->rule->severity,
            .since = run->time,
        };
        entry->pane = run->pane;
        g_ptr_array_add(run->alerter->firing, entry);
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *evidence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    describe_case(&entry->alert, about, evidence);
    entry->last_reported = run->time;
    run->reported++;
    guint place = 0;
    g_ptr_array_find(run->alerter->firing, entry, &place); /* a rule reports its worst first, and that order is kept */
    g_ptr_array_add(run->alerter->firing, g_ptr_array_steal_index(run->alerter->firing, place));
}

static const JtTable *fresh_pane(const JtSnapshot *snapshot, const JtSchema *schema)
{
    const JtTable *pane = jt_snapshot_pane(snapshot, schema);
    return pane && pane->state == JT_PANE_OK ? pane : NULL;
}

static const JtTable *pane_for_rule(const JtSnapshot *snapshot, const JtSchema *schema, const JtRule *rule)
{
    if (snapshot->state != JT_TARGET_GONE)
        return rule->at_end ? NULL : fresh_pane(snapshot, schema);
    const JtTable *pane = jt_snapshot_pane(snapshot, schema);
    return jt_table_length(pane) ? pane : NULL;
}

/* Once a target has ended, its alerts are worded again, since no command can help it any more. */
static void run_rules(JtAlerter *alerter, const JtSnapshot *snapshot, const JtPlugin *plugin)
{
    for (const JtRule *rule = plugin->rules; rule && rule->id; rule++) {
        const JtTable *pane = pane_for_rule(snapshot, plugin->schema, rule);
        JtRuleRun run = {
            .alerter = alerter,
            .rule = rule,
            .pane = plugin->schema,
            .level = jt_settings_level(alerter->settings, rule),
            .time = snapshot->time,
            .only_rewords = pane && pane->state != JT_PANE_OK && !rule->at_end,
        };
        if (pane && !isnan(run.level))
            rule->check(&run, snapshot, pane);
    }
}

static void run_threshold(JtAlerter *alerter, const JtSnapshot *snapshot, const JtThreshold *threshold)
{
    const JtTable *pane = fresh_pane(snapshot, threshold->schema);
    if (!pane)
        return;
    const JtColumn *column = &threshold->schema->columns[threshold->column];
    g_autofree char *id = g_strdup_printf("threshold:%s.%s", threshold->schema->id, column->id);
    JtRule rule = {.id = id, .severity = JT_WARNING, .below = threshold->below};
    JtRuleRun run = {.alerter = alerter,
                     .rule = &rule,
                     .pane = threshold->schema,
                     .level = threshold->level,
                     .time = snapshot->time};
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < pane->rows->len; i++) {
        const JtRow *row = jt_table_row(pane, i);
        if (jt_rule_passed(&run, jt_row_name(row), row->cells[threshold->column].number))
            g_ptr_array_add(rows, (void *)row);
    }
    jt_rows_sort(rows, threshold->column, threshold->below);
    for (guint i = 0; i < rows->len && run.reported < JT_ALERTS_A_RULE; i++) {
        const JtRow *row = rows->pdata[i];
        JtFigure scratch;
        JtCase about = {.subject = jt_row_name(row), .row = row};
        jt_rule_report(&run, about, "%s of %s is %s, %s your threshold of %s", column->id, jt_row_name(row),
                       jt_row_display(row, threshold->column, &scratch), threshold->below ? "under" : "over",
                       jt_format(column->unit, threshold->level).text);
    }
}

static void resolve_quiet(JtAlerter *alerter, const JtSnapshot *snapshot)
{
    for (guint i = 0; i < alerter->firing->len;) {
        Entry *entry = alerter->firing->pdata[i];
        const JtTable *pane = jt_snapshot_pane(snapshot, entry->pane);
        entry->last_reported = MIN(entry->last_reported, snapshot->time); /* the clock may have been set back */
        /* Stale data is no sign of recovery. */
        if ((pane && pane->state == JT_PANE_STALE) ||
            snapshot->time - entry->last_reported < (gint64)JT_ALERT_QUIET_SECONDS * G_USEC_PER_SEC) {
            i++;
            continue;
        }
        entry->alert.until = MAX(snapshot->time, entry->alert.since);
        g_ptr_array_add(alerter->resolved, g_ptr_array_steal_index(alerter->firing, i));
        if (alerter->resolved->len > JT_ALERTS_RESOLVED_KEPT)
            g_ptr_array_remove_index(alerter->resolved, 0);
    }
}

void jt_alerter_run(JtAlerter *alerter, JtSnapshot *snapshot)
{
    for (const JtPlugin *const *plugin = alerter->settings->plugins; *plugin; plugin++)
        run_rules(alerter, snapshot, *plugin);
    jt_alerter_run_thresholds(alerter, snapshot);
}

void jt_alerter_run_thresholds(JtAlerter *alerter, JtSnapshot *snapshot)
{
    g_autoptr(GArray) thresholds = jt_thresholds_list(alerter->settings->thresholds, NULL);
    for (guint i = 0; i < thresholds->len; i++)
        run_threshold(alerter, snapshot, &g_array_index(thresholds, JtThreshold, i));
    resolve_quiet(alerter, snapshot);
    for (guint i = 0; i < alerter->resolved->len; i++)
        g_ptr_array_add(snapshot->alerts, jt_alert_copy(alerter->resolved->pdata[i]));
    for (int lingering = 0; lingering <= 1; lingering++)
        for (guint i = 0; i < alerter->firing->len; i++)
            if ((((const Entry *)alerter->firing->pdata[i])->last_reported != snapshot->time) == lingering)
                g_ptr_array_add(snapshot->alerts, jt_alert_copy(alerter->firing->pdata[i]));
}
