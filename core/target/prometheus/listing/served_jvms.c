#include "core/target/prometheus/listing/served_jvms.h"

#include "core/collect/alerts.h"
#include "core/model/metric_name.h"
#include "core/model/targets_pane.h"
#include "core/model/text.h"
#include "core/target/prometheus/listing/entry.h"
#include "core/target/prometheus/listing/labels.h"

#define UP "jittop_target_up"
#define VERDICT "jittop_verdict"
#define ALERT "jittop_alert_firing"
#define BOTH(label) label "," JT_EXPORTED label ","
#define TELLING_LABELS BOTH("target_id") BOTH("verdict") BOTH("rule") BOTH("subject") BOTH("severity") "__name__"

typedef struct {
    JtSighting sighting;  /* borrows its labels */
    JtRow *row;           /* the snapshot's */
    JtSnapshot *snapshot; /* it fills up as the figures come */
} Jvm;

typedef struct {
    JtInquiry *inquiry;
    GHashTable *jvms;    /* by id */
    GHashTable *columns; /* a metric's name -> its column of `targets` */
} Served;

static void free_jvm(void *data)
{
    Jvm *jvm = data;
    g_clear_pointer(&jvm->row, jt_row_unref);
    g_clear_pointer(&jvm->snapshot, jt_snapshot_unref);
    g_free(jvm);
}

static bool is_open(const JtSighting *sighting)
{
    return g_str_equal(jt_own_label(&sighting->series, "open"), "true");
}

/* Of two servers that watch one JVM, or two scrapes of one server. */
static bool is_better(const JtSighting *one, const JtSighting *other)
{
    if (one->presence != other->presence)
        return one->presence < other->presence;
    if (is_open(one) != is_open(other))
        return is_open(one);
    return strcmp(jt_own_label(&one->series, "instance"), jt_own_label(&other->series, "instance")) < 0;
}

static void add_sighting(Served *served, const JtSighting *sighting)
{
    const char *id = jt_own_label(&sighting->series, "target_id");
    JtIdentity kind = {.runtime = (char *)jt_own_label(&sighting->series, "runtime")};
    if (!*id || strlen(id) >= JT_ID_SIZE || !jt_identity_is_jvm(&kind))
        return;
    Jvm *jvm = g_hash_table_lookup(served->jvms, id);
    if (!jvm) {
        jvm = g_new0(Jvm, 1);
        g_hash_table_insert(served->jvms, (void *)id, jvm);
    } else if (!is_better(sighting, &jvm->sighting)) {
        return;
    }
    jvm->sighting = *sighting;
}

static void begin_snapshot(void *id, void *value, void *data)
{
    Jvm *jvm = value;
    const JtInquiry *inquiry = data;
    const JtMetric *info = &jvm->sighting.series;
    double pid = jt_leading_number(jt_own_label(info, "pid"));
    g_auto(JtIdentity) identity = {
        .id = g_strdup(id),
        .host = jt_label_text(jt_own_label(info, "instance")),
        .pid = pid <= G_MAXINT ? (int)pid : 0,
        .name = jt_label_text(jt_own_label(info, "target")),
        .runtime = g_strdup(jt_own_label(info, "runtime")),
        .version = jt_label_text(jt_own_label(info, "version")),
    };
    if (!identity.name)
        identity.name = g_strdup(id);
    jt_entry_address(inquiry, &identity);
    jvm->row = jt_entry_row_new(inquiry, &identity);
    jvm->snapshot = jt_entry_snapshot_new(inquiry, &identity, jvm->row);
}

/* Each column costs Prometheus a series for every JVM, so those of the detail view wait until one is opened. */
static bool is_listed(const JtSettings *settings, int column)
{
    const JtSchema *schema = settings->plugins[0]->schema;
    if (column == JT_TARGETS_ALERTS) /* it follows from the alerts */
        return false;
    bool has_threshold = !isnan(jt_thresholds_get(settings->thresholds, schema, column).level);
    return schema->columns[column].keep > 0 || column == JT_TARGETS_CODE_CACHE || has_threshold;
}

/* It also fills `columns`. */
static char *figures_query(const Served *served)
{
    const JtSchema *schema = served->inquiry->settings->plugins[0]->schema;
    GString *query = g_string_new("max by(" TELLING_LABELS ")({__name__=~\"" UP "|" VERDICT "|" ALERT);
    for (int column = 0; column < schema->width; column++) {
        char *name = is_listed(served->inquiry->settings, column) ? jt_column_metric_name(schema, column) : NULL;
        if (!name)
            continue;
        g_string_append_printf(query, "|%s", name);
        g_hash_table_insert(served->columns, name, GINT_TO_POINTER(column));
    }
    g_string_append_printf(query, "\",%s})", served->inquiry->matchers);
    return g_string_free(query, FALSE);
}

static void take_verdict(JtSnapshot *snapshot, const JtMetric *metric)
{
    JtDiagnosis diagnosis = jt_diagnosis_find(jt_own_label(metric, "verdict"));
    if (snapshot->diagnosis == JT_UNDIAGNOSED || diagnosis < snapshot->diagnosis)
        snapshot->diagnosis = diagnosis;
}

static void take_alert(JtSnapshot *snapshot, const JtMetric *metric)
{
    g_autofree char *rule = jt_label_text(jt_own_label(metric, "rule"));
    g_autofree char *subject = jt_label_text(jt_own_label(metric, "subject"));
    if (!rule || snapshot->alerts->len >= JT_MOST_ALERTS)
        return;
    bool is_critical = g_str_equal(jt_own_label(metric, "severity"), jt_severity_name(JT_CRITICAL));
    JtAlert alert = {
        .rule = rule,
        .subject = subject ? subject : snapshot->identity.name,
        .severity = is_critical ? JT_CRITICAL : JT_WARNING,
        .advice = (char *)"open it there for the evidence",
    };
    g_autofree char *evidence = g_strdup_printf("%s, says its `jittop serve`", alert.subject);
    alert.evidence = evidence;
    jt_entry_add_alert(snapshot, alert);
}

static void take_figure(const JtMetric *metric, G_GNUC_UNUSED double time, void *data)
{
    const Served *served = data;
    Jvm *jvm = g_hash_table_lookup(served->jvms, jt_own_label(metric, "target_id"));
    void *column = NULL;
    if (!jvm || jvm->sighting.presence != JT_PRESENT || !isfinite(metric->value))
        return;
    if (g_hash_table_lookup_extended(served->columns, metric->name, NULL, &column))
        jt_row_set(jvm->row, GPOINTER_TO_INT(column), metric->value);
    else if (g_str_equal(metric->name, UP) && metric->value == 0)
        jvm->sighting.presence = JT_UNREADABLE;
    else if (g_str_equal(metric->name, VERDICT) && metric->value > 0)
        take_verdict(jvm->snapshot, metric);
    else if (g_str_equal(metric->name, ALERT) && metric->value > 0)
        take_alert(jvm->snapshot, metric);
}

static int compare_alerts(const void *left, const void *right)
{
    const JtAlert *one = *(JtAlert *const *)left;
    const JtAlert *other = *(JtAlert *const *)right;
    if (one->severity != other->severity)
        return one->severity == JT_CRITICAL ? -1 : 1;
    int by_rule = strcmp(one->rule, other->rule);
    return by_rule ? by_rule : strcmp(one->subject, other->subject);
}

/* The server's own sentence is not among its metrics. */
static char *summarise(const JtSnapshot *snapshot)
{
    static const char *const verdicts[] = {
        [JT_DIAGNOSIS_AT_FAULT] = "The JIT is at fault",
        [JT_DIAGNOSIS_UNKNOWN] = "There is no verdict",
        [JT_DIAGNOSIS_WARMING] = "The JIT is still warming up",
        [JT_DIAGNOSIS_CLEAR] = "It is not the JIT",
    };
    const char *verdict = verdicts[snapshot->diagnosis];
    if (snapshot->alerts->len == 0)
        return g_strdup_printf("%s, says its `jittop serve`.", verdict);
    const JtAlert *worst = snapshot->alerts->pdata[0];
    return g_strdup_printf("%s, says its `jittop serve`; %s is firing for %s.", verdict, worst->rule, worst->subject);
}

static JtSnapshot *finish_present(const JtInquiry *inquiry, Jvm *jvm)
{
    JtSnapshot *snapshot = g_steal_pointer(&jvm->snapshot);
    double started = jvm->sighting.sampled - jt_row_number(jvm->row, JT_TARGETS_UPTIME);
    if (started > 0 && started < G_MAXUINT32)
        snapshot->identity.started = (gint64)started * G_USEC_PER_SEC;
    g_ptr_array_sort(snapshot->alerts, compare_alerts);
    JtAlerter *alerter = jt_alerter_new(inquiry->settings);
    jt_alerter_run_thresholds(alerter, snapshot);
    jt_alerter_free(alerter);
    if (snapshot->diagnosis != JT_UNDIAGNOSED)
        snapshot->summary = summarise(snapshot);
    else if (is_open(&jvm->sighting))
        jt_row_set_text(jvm->row, JT_TARGETS_NOTE, "not judged: Prometheus has no verdict of its `jittop serve`");
    else
        jt_row_set_text(jvm->row, JT_TARGETS_NOTE, "not judged: its `jittop serve` has not opened it");
    return snapshot;
}

/* The labels of a scrape name the server's pod. That is the JVM's too for a sidecar, which has no other to watch. */
static char *find_container(const JtMetric *info, GHashTable *crowded)
{
    char *container = jt_label_text(jt_own_label(info, "target_container"));
    if (container || g_hash_table_contains(crowded, jt_own_label(info, "instance")))
        return container;
    return jt_container_in_labels(info);
}

/* The instances with more than one JVM that has not ended. */
static GHashTable *find_crowded(const GPtrArray *jvms)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *crowded = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < jvms->len; i++) {
        const Jvm *jvm = jvms->pdata[i];
        void *instance = (void *)jt_own_label(&jvm->sighting.series, "instance");
        if (jvm->sighting.presence != JT_ENDED && !g_hash_table_add(seen, instance))
            g_hash_table_add(crowded, instance);
    }
    return crowded;
}

static JtListedJvm *finish(const JtInquiry *inquiry, Jvm *jvm, GHashTable *crowded)
{
    const JtMetric *info = &jvm->sighting.series;
    g_autofree char *container = find_container(info, crowded);
    jt_row_set_text(jvm->row, JT_TARGETS_CONTAINER, container);
    JtSnapshot *snapshot = NULL;
    if (jvm->sighting.presence == JT_PRESENT)
        snapshot = finish_present(inquiry, jvm);
    else
        snapshot = jt_entry_snapshot_of_absent(inquiry, &jvm->snapshot->identity, jvm->row, &jvm->sighting);
    bool is_renamed = *jt_metric_label(info, JT_EXPORTED "target_id");
    const char *const labels[] = {"job", "instance", is_renamed ? JT_EXPORTED "target_id" : "target_id", NULL};
    return jt_entry_new(inquiry, JT_FROM_JITTOP, info, labels, snapshot);
}

static void add_to_array(G_GNUC_UNUSED void *id, void *jvm, void *array)
{
    g_ptr_array_add(array, jvm);
}

bool jt_list_served_jvms(JtInquiry *inquiry, GPtrArray *list, GError **error)
{
    g_autoptr(GPtrArray) markers = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(markers, g_strdup("jittop_target_info{}"));
    g_autoptr(GArray) sightings = jt_find_sightings(inquiry, markers, "", error);
    if (!sightings)
        return false;
    g_autoptr(GHashTable) by_id = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_jvm);
    g_autoptr(GHashTable) columns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Served served = {.inquiry = inquiry, .jvms = by_id, .columns = columns};
    for (guint i = 0; i < sightings->len; i++)
        add_sighting(&served, &g_array_index(sightings, JtSighting, i));
    if (g_hash_table_size(by_id) == 0)
        return true;

    g_hash_table_foreach(by_id, begin_snapshot, inquiry);
    g_autofree char *query = figures_query(&served);
    if (!jt_inquiry_ask(inquiry, query, take_figure, &served, error))
        return false;

    g_autoptr(GPtrArray) jvms = g_ptr_array_new();
    g_hash_table_foreach(by_id, add_to_array, jvms);
    g_autoptr(GHashTable) crowded = find_crowded(jvms);
    for (guint i = 0; i < jvms->len; i++)
        g_ptr_array_add(list, finish(inquiry, jvms->pdata[i], crowded));
    return true;
}
