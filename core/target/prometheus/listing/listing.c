#include "core/target/prometheus/listing/listing.h"

#include "core/model/standing.h"
#include "core/model/targets_pane.h"
#include "core/target/prometheus/listing/entry.h"
#include "core/target/prometheus/listing/served_jvms.h"
#include "core/target/prometheus/listing/service_jvms.h"

typedef struct {
    JtInquiry *inquiry;
    GPtrArray *list;
} Listing;

static bool list_served(void *data, GError **error)
{
    const Listing *listing = data;
    return jt_list_served_jvms(listing->inquiry, listing->list, error);
}

static bool list_services(void *data, GError **error)
{
    const Listing *listing = data;
    return jt_list_service_jvms(listing->inquiry, listing->list, error);
}

/* The alert that is missing from a partial result may be anybody's, so nobody is said to have none. */
static void mark_partial(JtSnapshot *snapshot, const char *cause)
{
    JtTable *pane = snapshot->panes->pdata[0];
    pane->partial = g_strconcat("Prometheus gave only a part of its data: ", cause, NULL);
    jt_row_set_text(pane->rows->pdata[0], JT_TARGETS_DAMAGE, pane->partial);
    if (snapshot->alerts->len == 0) {
        snapshot->diagnosis = JT_UNDIAGNOSED;
        g_clear_pointer(&snapshot->summary, g_free);
    }
}

/* The lower, the worse. */
static int rank_alerts(const JtSnapshot *snapshot)
{
    enum { CRITICAL, WARNING, NONE, ENDED };
    if (snapshot->state == JT_TARGET_GONE)
        return ENDED;
    for (guint i = 0; i < snapshot->alerts->len; i++)
        if (((const JtAlert *)snapshot->alerts->pdata[i])->severity == JT_CRITICAL)
            return CRITICAL;
    return snapshot->alerts->len ? WARNING : NONE;
}

static int rank_verdict(const JtSnapshot *snapshot)
{
    return snapshot->diagnosis == JT_UNDIAGNOSED ? JT_DIAGNOSIS_CLEAR + 1 : (int)snapshot->diagnosis;
}

static double load_of(const JtSnapshot *snapshot)
{
    double cpu = jt_row_number(jt_table_row(snapshot->panes->pdata[0], 0), JT_TARGETS_CPU);
    return isnan(cpu) ? -1 : cpu;
}

static int compare_worst_first(const void *left, const void *right)
{
    const JtSnapshot *one = (*(JtListedJvm *const *)left)->snapshot;
    const JtSnapshot *other = (*(JtListedJvm *const *)right)->snapshot;
    if (rank_alerts(one) != rank_alerts(other))
        return rank_alerts(one) - rank_alerts(other);
    if (rank_verdict(one) != rank_verdict(other))
        return rank_verdict(one) - rank_verdict(other);
    if (load_of(one) != load_of(other))
        return load_of(one) > load_of(other) ? -1 : 1;
    int by_host = g_strcmp0(one->identity.host, other->identity.host);
    return by_host ? by_host : strcmp(one->identity.id, other->identity.id);
}

GPtrArray *jt_prometheus_list(const JtPrometheus *prometheus, const JtSelector *selector, const JtSettings *settings,
                              const JtDeadline *deadline, GError **error)
{
    g_autoptr(GString) matchers = g_string_new(NULL);
    if (selector)
        jt_selector_append_matchers(selector, matchers);
    g_auto(JtInquiry) inquiry;
    jt_inquiry_begin(&inquiry, prometheus, settings, deadline, matchers->str);
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func((GDestroyNotify)jt_entry_free);
    Listing listing = {.inquiry = &inquiry, .list = list};
    JtInquiryTask tasks[] = {{.run = list_served, .data = &listing}, {.run = list_services, .data = &listing}};
    if (!jt_inquiry_run_together(&inquiry, tasks, G_N_ELEMENTS(tasks), error))
        return NULL;
    const char *partial = inquiry.partial;
    if (partial && list->len == 0)
        return jt_fail_null(error, JT_ERROR_FAILED, "Prometheus at %s gave only a part of its data, with no JVM: %s",
                            jt_http_host(prometheus->http), partial);

    for (guint i = 0; i < list->len; i++) {
        JtSnapshot *snapshot = ((JtListedJvm *)list->pdata[i])->snapshot;
        if (partial)
            mark_partial(snapshot, partial);
        jt_snapshot_put_standing(snapshot, settings->plugins[0]->schema);
    }
    g_ptr_array_sort(list, compare_worst_first);
    return g_steal_pointer(&list);
}

static void keep_alert_time(JtAlert *alert, const JtSnapshot *before)
{
    for (guint i = 0; i < before->alerts->len; i++) {
        const JtAlert *earlier = before->alerts->pdata[i];
        if (g_str_equal(earlier->rule, alert->rule) && g_str_equal(earlier->subject, alert->subject))
            alert->since = earlier->since;
    }
}

void jt_listed_keep_alert_times(GPtrArray *jvms, const GPtrArray *before)
{
    g_autoptr(GHashTable) alerting = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < before->len; i++) {
        JtSnapshot *snapshot = ((const JtListedJvm *)before->pdata[i])->snapshot;
        if (snapshot->alerts->len)
            g_hash_table_insert(alerting, snapshot->identity.id, snapshot);
    }
    for (guint i = 0; i < jvms->len; i++) {
        const JtSnapshot *snapshot = ((const JtListedJvm *)jvms->pdata[i])->snapshot;
        const JtSnapshot *earlier = g_hash_table_lookup(alerting, snapshot->identity.id);
        for (guint k = 0; earlier && k < snapshot->alerts->len; k++)
            keep_alert_time(snapshot->alerts->pdata[k], earlier);
    }
}
