#include "core/target/prometheus/listing/entry.h"

#include "core/model/targets_pane.h"
#include "core/target/prometheus/listing/labels.h"

#define LONGEST_TEXT 400
#define STALE_RULE "metrics-stale"

char *jt_label_text(const char *value)
{
    if (!*value)
        return NULL;
    return g_utf8_make_valid(value, (gssize)strnlen(value, LONGEST_TEXT));
}

char *jt_container_in_labels(const JtMetric *series)
{
    static const char *const parts[] = {"namespace", "pod", "container"};
    if (!*jt_own_label(series, "pod"))
        return jt_label_text(jt_own_label(series, "container"));
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *part = jt_own_label(series, parts[i]);
        if (*part)
            g_string_append_printf(path, "%s%s", path->len ? "/" : "", part);
    }
    return jt_label_text(path->str);
}

void jt_entry_address(const JtInquiry *inquiry, JtIdentity *identity)
{
    g_autofree char *id = g_uri_escape_string(identity->id, NULL, FALSE);
    identity->address = g_strconcat(jt_http_base(inquiry->prometheus->http), "#", id, NULL);
}

static const JtSchema *targets_schema(const JtInquiry *inquiry)
{
    return inquiry->settings->plugins[0]->schema;
}

JtRow *jt_entry_row_new(const JtInquiry *inquiry, const JtIdentity *identity)
{
    JtRow *row = jt_row_new(targets_schema(inquiry), identity->id);
    jt_row_set(row, JT_TARGETS_PID, identity->pid ? (double)identity->pid : NAN);
    jt_row_set_text(row, JT_TARGETS_NAME, identity->name);
    jt_row_set_text(row, JT_TARGETS_HOST, identity->host);
    jt_row_set_text(row, JT_TARGETS_VERSION, identity->version);
    jt_row_set_text(row, JT_TARGETS_ACCESS, "prometheus");
    return row;
}

JtSnapshot *jt_entry_snapshot_new(const JtInquiry *inquiry, const JtIdentity *identity, const JtRow *row)
{
    JtSnapshot *snapshot = jt_snapshot_new(identity, JT_TARGET_LIVE, inquiry->now.time);
    snapshot->closed = true;
    JtTable *pane = jt_table_new(targets_schema(inquiry));
    jt_table_share(pane, row);
    jt_snapshot_put_pane(snapshot, pane);
    return snapshot;
}

static char *explain_absence(const JtSighting *sighting)
{
    switch (sighting->presence) {
    case JT_UNREADABLE:
        return g_strdup("its `jittop serve` cannot read it, as when it has just ended");
    case JT_DOWN:
        return g_strdup("Prometheus fails to scrape it (up is 0)");
    case JT_ENDED:
        return g_strdup("Prometheus no longer sees it");
    default:
        if (isnan(sighting->age))
            return g_strdup("Prometheus has no current sample of it");
        return g_strdup_printf("Prometheus's last sample of it is %s old", jt_format(JT_SECONDS, sighting->age).text);
    }
}

JtSnapshot *jt_entry_snapshot_of_absent(const JtInquiry *inquiry, const JtIdentity *identity, JtRow *row,
                                        const JtSighting *sighting)
{
    g_autofree char *reason = explain_absence(sighting);
    jt_row_set_text(row, JT_TARGETS_NOTE, reason);
    JtSnapshot *snapshot = jt_entry_snapshot_new(inquiry, identity, row);
    JtTable *pane = jt_table_new_without_data(row->schema, snapshot->panes->pdata[0], reason);
    pane->failed = sighting->presence != JT_ENDED;
    jt_snapshot_put_pane(snapshot, pane);
    if (sighting->presence == JT_ENDED) {
        g_autofree char *who = jt_identity_describe(identity);
        snapshot->state = JT_TARGET_GONE;
        snapshot->ending = g_strdup_printf("%s has ended, or is no longer scraped.", who);
        return snapshot;
    }
    JtAlert alert = {
        .rule = (char *)STALE_RULE,
        .subject = identity->name,
        .severity = JT_WARNING,
        .evidence = reason,
        .advice = (char *)"see whether it has ended or hangs, and what Prometheus's page of targets says",
    };
    jt_entry_add_alert(snapshot, alert);
    return snapshot;
}

void jt_entry_add_alert(JtSnapshot *snapshot, JtAlert alert)
{
    g_autofree char *message = g_strjoin("; ", alert.evidence, alert.advice, NULL);
    alert.message = message;
    alert.since = snapshot->time;
    g_ptr_array_add(snapshot->alerts, jt_alert_copy(&alert));
}

JtListedJvm *jt_entry_new(const JtInquiry *inquiry, JtListedKind kind, const JtMetric *series,
                          const char *const *labels, JtSnapshot *snapshot)
{
    g_autoptr(GString) matchers = g_string_new(inquiry->matchers);
    jt_append_label_matchers(matchers, series, labels);
    JtListedJvm *jvm = g_new(JtListedJvm, 1);
    *jvm = (JtListedJvm){
        .kind = kind,
        .instance = g_strdup(jt_own_label(series, "instance")),
        .matchers = g_strdup(matchers->str),
        .snapshot = snapshot,
    };
    return jvm;
}

void jt_entry_free(JtListedJvm *jvm)
{
    g_free(jvm->instance);
    g_free(jvm->matchers);
    jt_snapshot_unref(jvm->snapshot);
    g_free(jvm);
}
