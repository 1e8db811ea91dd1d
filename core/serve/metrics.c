#include "core/serve/metrics.h"

#include "core/model/metric_name.h"
#include "core/model/query.h"
#include "core/model/targets_pane.h"
#include "core/model/text.h"

#include <string.h>

#define LONGEST_LABEL 400

/* The series of one metric must stand together, and each only once. */
typedef struct {
    GString *text;
    GHashTable *series;
    char *name;
    const char *help;
} Family;

/* A row, with the labels that name it. */
typedef struct {
    const JtRow *row;
    char *labels;
} Subject;

/* The first pane has one row for each target, so the target's labels are enough to name it. */
typedef enum { BY_TARGET, BY_ROW } Naming;

static void append_label(GString *labels, const char *name, const char *value)
{
    if (!value)
        return;
    g_autofree char *cut = g_strndup(value, LONGEST_LABEL);
    g_autofree char *printable = jt_text_printable(cut);
    g_string_append_printf(labels, "%s%s=\"", labels->len ? "," : "", name);
    for (const char *at = printable; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(labels, '\\');
        g_string_append_c(labels, *at);
    }
    g_string_append_c(labels, '"');
}

GString *jt_metrics_target_labels(const JtIdentity *target)
{
    GString *labels = g_string_new(NULL);
    append_label(labels, "target", target->name);
    append_label(labels, "pid", target->pid ? jt_format(JT_ID, target->pid).text : NULL);
    append_label(labels, "target_id", target->id);
    return labels;
}

/* Takes over `name`. */
static void begin_family(Family *family, char *name, const char *help)
{
    g_hash_table_remove_all(family->series);
    g_free(family->name);
    family->name = name;
    family->help = help;
}

static void add_series(Family *family, const char *labels, double value)
{
    if (isnan(value) || !g_hash_table_add(family->series, g_strdup(labels)))
        return;
    if (g_hash_table_size(family->series) == 1)
        g_string_append_printf(family->text, "# HELP %s %s\n# TYPE %s %s\n", family->name, family->help, family->name,
                               g_str_has_suffix(family->name, "_total") ? "counter" : "gauge");
    g_string_append_printf(family->text, "%s{%s} %.15g\n", family->name, labels, value);
}

static const JtTable *fresh_pane(const JtSnapshot *snapshot, const JtSchema *schema)
{
    const JtTable *pane = jt_snapshot_pane(snapshot, schema);
    if (!pane || pane->state != JT_PANE_OK || snapshot->state == JT_TARGET_GONE)
        return NULL;
    return pane;
}

static void add_subjects(GArray *subjects, const JtSnapshot *snapshot, const JtTable *pane, Naming naming, int top)
{
    const JtSchema *schema = pane->schema;
    bool methods = jt_schema_names_methods(schema);
    g_autoptr(GPtrArray) rows = jt_query_run(&(JtQuery){.top = methods ? top : top * JT_METRICS_OTHER_ROWS}, pane);
    for (guint i = 0; i < rows->len; i++) {
        const JtRow *row = rows->pdata[i];
        GString *labels = jt_metrics_target_labels(&snapshot->identity);
        for (int column = 0; naming == BY_ROW && column < schema->width; column++)
            if (jt_column_is_label(schema, column))
                append_label(labels, schema->columns[column].id, row->cells[column].text);
        g_array_append_val(subjects, ((Subject){row, g_string_free(labels, FALSE)}));
    }
}

static void clear_subject(void *subject)
{
    g_free(((Subject *)subject)->labels);
}

static void add_pane(Family *family, const GPtrArray *snapshots, const JtSchema *schema, Naming naming, int top)
{
    g_autoptr(GArray) subjects = g_array_new(FALSE, FALSE, sizeof(Subject));
    g_array_set_clear_func(subjects, clear_subject);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtTable *pane = fresh_pane(snapshots->pdata[i], schema);
        if (pane)
            add_subjects(subjects, snapshots->pdata[i], pane, naming, top);
    }
    for (int column = 0; column < schema->width; column++) {
        char *name = jt_column_metric_name(schema, column);
        if (!name)
            continue;
        begin_family(family, name, schema->columns[column].help);
        for (guint i = 0; i < subjects->len; i++)
            add_series(family, g_array_index(subjects, Subject, i).labels,
                       g_array_index(subjects, Subject, i).row->cells[column].number);
    }
}

static void add_up(Family *family, const JtSnapshot *snapshot, GString *labels)
{
    const JtTable *overview = snapshot->panes->len ? snapshot->panes->pdata[0] : NULL;
    add_series(family, labels->str, overview && fresh_pane(snapshot, overview->schema));
}

static void add_info(Family *family, const JtSnapshot *snapshot, GString *labels)
{
    append_label(labels, "runtime", snapshot->identity.runtime);
    append_label(labels, "version", snapshot->identity.version);
    append_label(labels, "open", snapshot->closed ? "false" : "true");
    /* In Kubernetes a scrape adds `container` itself, and that is the server's. */
    append_label(labels, "target_container", jt_row_text(jt_snapshot_targets_row(snapshot), JT_TARGETS_CONTAINER));
    add_series(family, labels->str, 1);
}

/* A series for each pane, unless its figure is NAN. */
static void add_pane_figures(Family *family, const JtSnapshot *snapshot, GString *labels,
                             double (*figure)(const JtTable *pane))
{
    if (snapshot->state == JT_TARGET_GONE)
        return;
    gsize length = labels->len;
    for (guint i = 0; i < snapshot->panes->len; i++) {
        const JtTable *pane = snapshot->panes->pdata[i];
        g_string_truncate(labels, length);
        append_label(labels, "pane", pane->schema->id);
        add_series(family, labels->str, figure(pane));
    }
}

static double pane_up(const JtTable *pane)
{
    if (pane->state == JT_PANE_OK)
        return 1;
    return pane->failed ? 0 : NAN;
}

static double pane_rows(const JtTable *pane)
{
    return pane->state == JT_PANE_OK ? (double)pane->rows->len : NAN;
}

static void add_panes_up(Family *family, const JtSnapshot *snapshot, GString *labels)
{
    add_pane_figures(family, snapshot, labels, pane_up);
}

static void add_pane_rows(Family *family, const JtSnapshot *snapshot, GString *labels)
{
    add_pane_figures(family, snapshot, labels, pane_rows);
}

static void add_alerts(Family *family, const JtSnapshot *snapshot, GString *labels)
{
    for (gsize i = 0, length = labels->len; snapshot->state != JT_TARGET_GONE && i < snapshot->alerts->len; i++) {
        const JtAlert *alert = snapshot->alerts->pdata[i];
        append_label(g_string_truncate(labels, length), "rule", alert->rule);
        append_label(labels, "subject", alert->subject);
        append_label(labels, "severity", jt_severity_name(alert->severity));
        if (!alert->until)
            add_series(family, labels->str, 1);
    }
}

static void add_verdict(Family *family, const JtSnapshot *snapshot, GString *labels)
{
    if (snapshot->state == JT_TARGET_GONE || snapshot->diagnosis == JT_UNDIAGNOSED)
        return;
    append_label(labels, "verdict", jt_diagnosis_name(snapshot->diagnosis));
    add_series(family, labels->str, 1);
}

GString *jt_metrics_format(const GPtrArray *snapshots, const JtPlugin *const *plugins, int top)
{
    static const struct {
        const char *name, *help;
        void (*add)(Family *family, const JtSnapshot *snapshot, GString *labels);
    } general[] = {
        {"jittop_target_up", "1 while the target runs and can be read", add_up},
        {"jittop_target_info", "What the target is, and whether jittop has opened it", add_info},
        {"jittop_pane_up", "0 while a pane that the target has cannot be read", add_panes_up},
        {"jittop_pane_rows", "Rows of a pane, including those that have no series", add_pane_rows},
        {"jittop_alert_firing", "1 for each alert of jittop's that is firing", add_alerts},
        {"jittop_verdict", "1 for the verdict on an open target: at-fault, unknown, warming or clear", add_verdict},
    };
    Family family = {.text = g_string_new(NULL),
                     .series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (size_t k = 0; k < G_N_ELEMENTS(general); k++) {
        begin_family(&family, g_strdup(general[k].name), general[k].help);
        for (guint i = 0; i < snapshots->len; i++) {
            const JtSnapshot *snapshot = snapshots->pdata[i];
            g_autoptr(GString) labels = jt_metrics_target_labels(&snapshot->identity);
            general[k].add(&family, snapshot, labels);
        }
    }
    for (int i = 0; plugins[i]; i++)
        if (jt_plugin_is(plugins[i], JT_CONTINUOUS) && !plugins[i]->schema->fleeting)
            add_pane(&family, snapshots, plugins[i]->schema, i == 0 ? BY_TARGET : BY_ROW, top);
    g_hash_table_unref(family.series);
    g_free(family.name);
    return family.text;
}
