#include "core/target/prometheus/listing/judge.h"

#include "core/model/targets_pane.h"
#include "core/model/text.h"
#include "core/runtime/page_source.h"
#include "core/target/prometheus/listing/entry.h"
#include "core/target/prometheus/listing/labels.h"
#include "core/target/target.h"

static char *name_by_labels(const JtMetric *series)
{
    static const char *const labels[] = {"application", "service_name", "app", "job", "instance"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        char *name = jt_label_text(jt_own_label(series, labels[i]));
        if (name)
            return name;
    }
    return g_strdup("JVM");
}

static void identify(const JtInquiry *inquiry, const JtServiceJvm *jvm, const JtMetricPage *page, JtIdentity *identity)
{
    jt_page_identify(page, inquiry->settings->policy.mappings, identity);
    identity->id = g_strdup(jvm->id);
    identity->host = g_strdup(jvm->host);
    if (!jt_identity_is_jvm(identity)) { /* the page lacks the series by which it was found */
        g_autofree char *version = identity->version;
        identity->version = jt_page_java_version(version);
        jt_set_text(&identity->runtime, JT_SOME_JVM);
    }
    if (!identity->name)
        identity->name = name_by_labels(&jvm->sighting->series);
    jt_entry_address(inquiry, identity);
}

static JtDemand demand_for_rules(const JtSettings *settings)
{
    JtDemand demand = {.panes = JT_PANE_BIT(0), .open = true, .fixed = true};
    for (int i = 0; settings->plugins[i]; i++)
        if (jt_plugin_is(settings->plugins[i], JT_CONTINUOUS))
            demand.panes |= JT_PANE_BIT(i);
    return demand;
}

/* Takes over the pages. The first look only gives the panes something to take their rates from. */
static JtSnapshot *run_plugins(const JtInquiry *inquiry, const JtServiceJvm *jvm, const JtIdentity *identity,
                               JtPagePair pages)
{
    JtPageSource *source = jt_page_source_new(identity, "prometheus", pages.earlier);
    g_autoptr(JtTarget) target = jt_target_of_source(&source->source, inquiry->settings);
    JtDemand demand = demand_for_rules(inquiry->settings);
    JtMoment before = {
        .seconds = inquiry->now.seconds - JT_PAGES_APART_SECONDS,
        .time = inquiry->now.time - (gint64)JT_PAGES_APART_SECONDS * G_USEC_PER_SEC,
    };
    JtDemand first = demand;
    if (!jvm->is_suspect) /* so it has no rings or savers here */
        first.panes = JT_PANE_BIT(0);
    g_ptr_array_unref(jt_target_sample(target, &first, before));
    jt_page_source_put(source, pages.now);
    g_autoptr(GPtrArray) snapshots = jt_target_sample(target, &demand, inquiry->now);
    return jt_snapshot_ref(snapshots->pdata[0]);
}

static JtSnapshot *keep_outcome(const JtInquiry *inquiry, const JtIdentity *identity, JtRow *row,
                                const JtSnapshot *whole, const char *gap)
{
    const JtRow *seen = jt_snapshot_first_row(whole, row->schema);
    for (int column = 0; column < row->schema->width; column++)
        if (jt_unit_is_quantity(row->schema->columns[column].unit))
            jt_row_set(row, column, jt_row_number(seen, column));
    jt_row_set(row, JT_TARGETS_CALM, NAN); /* the earlier page was worked out, not seen */
    const char *damage = jt_row_text(seen, JT_TARGETS_DAMAGE);
    g_autofree char *unjudged = damage ? g_strconcat("not judged: ", damage, NULL) : NULL;
    if (!gap)
        gap = unjudged;
    if (!gap && isnan(jt_row_number(row, JT_TARGETS_CODE_CACHE)))
        gap = "not judged: Prometheus does not have the size and use of its code cache";
    jt_row_set_text(row, JT_TARGETS_NOTE, gap);

    JtSnapshot *snapshot = jt_entry_snapshot_new(inquiry, identity, row);
    for (guint i = 0; i < whole->alerts->len; i++) {
        const JtAlert *alert = whole->alerts->pdata[i];
        if (!alert->until)
            jt_entry_add_alert(snapshot, *alert);
    }
    if (!gap || snapshot->alerts->len > 0) {
        snapshot->diagnosis = whole->diagnosis;
        snapshot->summary = g_strdup(whole->summary);
    }
    return snapshot;
}

JtSnapshot *jt_judge_service(const JtInquiry *inquiry, const JtServiceJvm *jvm)
{
    JtPagePair pages = jt_readings_make_pages(jvm->fetched.readings);
    g_auto(JtIdentity) identity = {0};
    identify(inquiry, jvm, pages.now, &identity);
    g_autoptr(JtRow) row = jt_entry_row_new(inquiry, &identity);
    g_autofree char *container = jt_container_in_labels(&jvm->sighting->series);
    jt_row_set_text(row, JT_TARGETS_CONTAINER, container);
    if (jvm->sighting->presence != JT_PRESENT) {
        jt_metric_page_free(pages.earlier);
        jt_metric_page_free(pages.now);
        return jt_entry_snapshot_of_absent(inquiry, &identity, row, jvm->sighting);
    }
    g_autoptr(JtSnapshot) whole = run_plugins(inquiry, jvm, &identity, pages);
    return keep_outcome(inquiry, &identity, row, whole, jvm->gap);
}
