#include "core/target/prometheus/stored.h"

#include "core/collect/alerts.h"
#include "core/metrics/mappings.h"
#include "core/model/text.h"
#include "core/target/prometheus/rebuilt.h"
#include "core/target/prometheus/rerun.h"
#include "core/target/prometheus/scrapes.h"
#include "core/target/prometheus/stale.h"

/* How far back the first look goes, so that rates and rules are right at once. */
#define PAST_SECONDS 300
#define MOST_SCRAPES 64
/* jittop's own series bring their rates along, so their latest scrape is enough, with one before it to tell the pace.
 */
#define RECENT_SECONDS 35
#define RECENT_SCRAPES 2

#define USUAL_SCRAPE_SECONDS 60
#define POLLS_A_SCRAPE 3
#define LONGEST_POLL_SECONDS 5
/* Data is old once two scrapes are missing, and a scrape can take a while. */
#define OLD_AFTER_SCRAPES 2
#define OLD_MARGIN_SECONDS 10

struct JtStored {
    const JtPrometheus *prometheus;
    const JtSettings *settings;
    char *series;       /* their selector */
    JtRerun *rerun;     /* for a service's own metrics; otherwise NULL */
    JtAlerter *alerter; /* for the user's thresholds on jittop's metrics */

    JtMetricPage *page; /* of jittop's metrics, the latest; or NULL */
    double seen;        /* on Prometheus's clock, the latest scrape of its address; 0 until there is one */
    double scraped;     /* the same for one of this JVM, and not of a run before or after it */
    double gap;         /* seconds between the last two scrapes, or NAN */
    double ahead;       /* by how many seconds Prometheus's clock is ahead of this host's */

    double due;      /* of the next poll, in a JtMoment's seconds */
    GError *failure; /* of the latest */
};

static char *select_series(const JtListedJvm *jvm, const JtMappings *mappings)
{
    g_autoptr(GString) names = g_string_new(NULL);
    if (jvm->kind == JT_FROM_JITTOP) {
        g_string_append(names, "jittop_.+");
    } else {
        g_autoptr(GPtrArray) mapped = jt_mappings_metric_names(mappings);
        for (guint i = 0; i < mapped->len; i++)
            g_string_append_printf(names, "%s%s", i ? "|" : "", (const char *)mapped->pdata[i]);
    }
    GString *series = g_string_new("{");
    g_string_append_printf(series, "%s__name__=~", jvm->matchers);
    jt_query_append_string(series, names->str);
    g_string_append_c(series, '}');
    return g_string_free(series, FALSE);
}

JtStored *jt_stored_new(const JtPrometheus *prometheus, const JtSettings *settings, const JtListedJvm *jvm)
{
    JtStored *stored = g_new0(JtStored, 1);
    stored->prometheus = prometheus;
    stored->settings = settings;
    stored->series = select_series(jvm, settings->policy.mappings);
    stored->gap = NAN;
    stored->alerter = jt_alerter_new(settings);
    if (jvm->kind == JT_FROM_SERVICE)
        stored->rerun = jt_rerun_new(&jvm->snapshot->identity, settings);
    return stored;
}

void jt_stored_free(JtStored *stored)
{
    g_clear_pointer(&stored->rerun, jt_rerun_free);
    g_clear_pointer(&stored->page, jt_metric_page_free);
    g_clear_error(&stored->failure);
    jt_alerter_free(stored->alerter);
    g_free(stored->series);
    g_free(stored);
}

static double local_seconds(void)
{
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

static void take_scrape(JtStored *stored, JtScrape *scrape)
{
    if (stored->seen > 0)
        stored->gap = scrape->time - stored->seen;
    stored->seen = scrape->time;
    if (stored->rerun) {
        JtMoment then = {.seconds = scrape->time, .time = (gint64)((scrape->time - stored->ahead) * G_USEC_PER_SEC)};
        if (!jt_rerun_look(stored->rerun, scrape->page, then))
            return;
    } else {
        g_clear_pointer(&stored->page, jt_metric_page_free);
        stored->page = g_steal_pointer(&scrape->page);
    }
    stored->scraped = scrape->time;
}

static bool fetch(JtStored *stored, double seconds, const JtDeadline *deadline, GError **error)
{
    guint most = stored->rerun ? MOST_SCRAPES : RECENT_SCRAPES;
    g_autoptr(GArray) scrapes =
        jt_scrapes_fetch(stored->prometheus, stored->series, seconds, stored->seen, most, deadline, error);
    for (guint i = 0; scrapes && i < scrapes->len; i++)
        take_scrape(stored, &g_array_index(scrapes, JtScrape, i));
    return scrapes != NULL;
}

static bool catch_up(JtStored *stored, const JtDeadline *deadline, GError **error)
{
    double now = 0;
    if (!jt_prometheus_now(stored->prometheus, deadline, &now, error))
        return false;
    stored->ahead = now - local_seconds();
    if (stored->seen > 0)
        return fetch(stored, CLAMP(now - stored->seen + 1, 1, PAST_SECONDS), deadline, error);

    /* After a failure, the past may have been too much to send. */
    bool is_recent_enough = !stored->rerun || stored->failure;
    if (is_recent_enough && !fetch(stored, RECENT_SECONDS, deadline, error))
        return false;
    return stored->seen > 0 || fetch(stored, PAST_SECONDS, deadline, error);
}

static double scrape_seconds(const JtStored *stored)
{
    return isnan(stored->gap) ? USUAL_SCRAPE_SECONDS : fmin(stored->gap, PAST_SECONDS);
}

static void poll_if_due(JtStored *stored, const JtDeadline *deadline)
{
    if (jt_moment_now().seconds < stored->due)
        return;
    GError *failure = NULL;
    catch_up(stored, deadline, &failure);
    g_clear_error(&stored->failure);
    stored->failure = failure;
    double pause = CLAMP(scrape_seconds(stored) / POLLS_A_SCRAPE, 1, LONGEST_POLL_SECONDS);
    stored->due = jt_moment_now().seconds + (failure ? LONGEST_POLL_SECONDS : pause);
}

/* Whether one of the first `count` alerts is firing for the same rule and subject. */
static bool repeats(const JtAlert *alert, const GPtrArray *alerts, guint count)
{
    for (guint i = 0; i < count; i++) {
        const JtAlert *other = alerts->pdata[i];
        if (!other->until && g_str_equal(other->rule, alert->rule) && g_str_equal(other->subject, alert->subject))
            return true;
    }
    return false;
}

/* The list has run the thresholds on `targets`, and the server may have the same ones. */
static JtSnapshot *rebuild(const JtStored *stored, const JtSnapshot *listed)
{
    JtSnapshot *snapshot = jt_rebuild_snapshot(stored->page, listed, stored->settings->plugins);
    guint known = snapshot->alerts->len;
    jt_alerter_run_thresholds(stored->alerter, snapshot);
    for (guint i = snapshot->alerts->len; i-- > known;)
        if (repeats(snapshot->alerts->pdata[i], snapshot->alerts, known))
            g_ptr_array_remove_index(snapshot->alerts, i);
    return snapshot;
}

static JtSnapshot *latest_snapshot(const JtStored *stored, const JtSnapshot *listed)
{
    const JtSnapshot *looked = stored->rerun ? jt_rerun_latest(stored->rerun) : NULL;
    if (looked)
        return jt_snapshot_copy(looked);
    if (stored->page)
        return rebuild(stored, listed);
    return jt_snapshot_copy(listed);
}

static void note_age(JtSnapshot *snapshot, const char *age)
{
    g_autofree char *note = g_strdup_printf("from Prometheus, scraped %s ago", age);
    for (guint i = 0; i < snapshot->panes->len; i++) {
        const JtTable *pane = snapshot->panes->pdata[i];
        if (pane->state == JT_PANE_OK)
            jt_snapshot_put_pane(snapshot, jt_table_new_with_note(pane, note));
    }
}

/* Why the latest scrape does not tell how the JVM is now, or NULL. */
static char *describe_trouble(const JtStored *stored, double age)
{
    JtFigure ago = jt_format(JT_SECONDS, floor(age));
    if (stored->failure && stored->scraped > 0)
        return g_strdup_printf("%s. The data is %s old", stored->failure->message, ago.text);
    if (stored->failure)
        return g_strdup(stored->failure->message);
    if (stored->scraped == 0)
        return g_strdup_printf("Prometheus has no scrape of it from the last %s",
                               jt_format(JT_SECONDS, PAST_SECONDS).text);
    if (age > OLD_AFTER_SCRAPES * scrape_seconds(stored) + OLD_MARGIN_SECONDS)
        return g_strdup_printf("Prometheus last scraped it %s ago; it has ended, or cannot be reached", ago.text);
    return NULL;
}

/* The list's alerts are more recent than old scrapes, and tell that those have stopped. */
static void take_alerts(JtSnapshot *snapshot, const JtSnapshot *listed)
{
    for (guint i = 0; i < listed->alerts->len; i++)
        if (!repeats(listed->alerts->pdata[i], snapshot->alerts, snapshot->alerts->len))
            g_ptr_array_add(snapshot->alerts, jt_alert_copy(listed->alerts->pdata[i]));
}

JtSnapshot *jt_stored_sample(JtStored *stored, const JtSnapshot *listed, const JtDeadline *deadline)
{
    poll_if_due(stored, deadline);
    double age = fmax(0, local_seconds() + stored->ahead - stored->scraped);
    g_autoptr(JtSnapshot) snapshot = latest_snapshot(stored, listed);
    snapshot->closed = false;
    snapshot->time = g_get_real_time();
    if (listed->state == JT_TARGET_GONE && snapshot->state != JT_TARGET_GONE) {
        snapshot->state = JT_TARGET_GONE;
        jt_set_text(&snapshot->ending, listed->ending);
    }
    if (snapshot->state == JT_TARGET_GONE)
        return jt_snapshot_new_stale(snapshot, "the target has ended, or is no longer scraped", JT_GAP_NO_DATA);
    g_autofree char *trouble = describe_trouble(stored, age);
    if (trouble) {
        take_alerts(snapshot, listed);
        jt_plugins_conclude(stored->settings->plugins, snapshot, JT_NOW);
        return jt_snapshot_new_stale(snapshot, trouble, JT_GAP_FAILED);
    }
    note_age(snapshot, jt_format(JT_SECONDS, floor(age)).text);
    return g_steal_pointer(&snapshot);
}
