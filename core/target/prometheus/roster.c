#include "core/target/prometheus/roster.h"

#include "core/target/prometheus/stale.h"

#define REFRESH_SECONDS 15
/* A command watches for a short time, and would miss most of that between two lists. */
#define COMMAND_REFRESH_SECONDS 2
/* Prometheus gets this many times as long to rest as a list has taken it. */
#define REST_FACTOR 10
#define FIRST_RETRY_SECONDS 2

struct JtRoster {
    const JtPrometheus *prometheus;
    const JtSettings *settings;
    JtSelector *selector; /* or NULL */
    const char *pick;     /* the fragment if that is no selector, or NULL */
    GPtrArray *jvms;      /* NULL until the first list */
    gint64 listed_at;     /* microseconds since 1970 */
    double due;           /* in a JtMoment's seconds */
    double back_off;      /* seconds; 0 after a success */
};

JtRoster *jt_roster_new(const JtPrometheus *prometheus, const JtSettings *settings, GError **error)
{
    JtRoster roster = {.prometheus = prometheus, .settings = settings};
    const char *fragment = jt_http_fragment(prometheus->http);
    if (fragment && strchr(fragment, '=')) {
        roster.selector = jt_selector_of_matchers(fragment, error);
        if (!roster.selector) {
            g_prefix_error(error, "what follows '#' is no selector such as job=shop,env=~\"prod|canary\": ");
            return NULL;
        }
    } else {
        roster.pick = fragment;
    }
    return g_memdup2(&roster, sizeof roster);
}

void jt_roster_free(JtRoster *roster)
{
    g_clear_pointer(&roster->selector, jt_selector_free);
    g_clear_pointer(&roster->jvms, g_ptr_array_unref);
    g_free(roster);
}

static void keep_picked(GPtrArray *jvms, const char *pick)
{
    g_autoptr(GPtrArray) picked = g_ptr_array_new();
    for (guint i = 0; i < jvms->len; i++)
        g_ptr_array_add(picked, ((JtListedJvm *)jvms->pdata[i])->snapshot);
    jt_snapshots_pick(picked, pick);

    /* Those that stay move to the front, in their order. */
    guint kept = 0;
    for (guint i = 0; i < jvms->len && kept < picked->len; i++) {
        JtListedJvm *jvm = jvms->pdata[i];
        if (jvm->snapshot != picked->pdata[kept])
            continue;
        jvms->pdata[i] = jvms->pdata[kept];
        jvms->pdata[kept++] = jvm;
    }
    g_ptr_array_set_size(jvms, (int)kept);
}

static GPtrArray *list(const JtRoster *roster, const JtDeadline *deadline, GError **error)
{
    g_autoptr(GPtrArray) jvms =
        jt_prometheus_list(roster->prometheus, roster->selector, roster->settings, deadline, error);
    if (!jvms)
        return NULL;
    guint known = jvms->len;
    if (roster->pick)
        keep_picked(jvms, roster->pick);
    if (jvms->len > 0)
        return g_steal_pointer(&jvms);

    const char *host = jt_http_host(roster->prometheus->http);
    const char *fragment = jt_http_fragment(roster->prometheus->http);
    if (roster->selector)
        return jt_fail_null(error, JT_ERROR_NOT_FOUND,
                            "Prometheus at %s knows no JVM with the labels %s; without '#...' the URL lists all", host,
                            fragment);
    if (known > 0)
        return jt_fail_null(error, JT_ERROR_NOT_FOUND,
                            "Prometheus at %s knows no JVM with the id, pid or name '%s'; "
                            "a label is chosen as in #job=shop",
                            host, fragment);
    return jt_fail_null(error, JT_ERROR_NOT_FOUND,
                        "Prometheus at %s knows no JVM; have it scrape `jittop serve`, or the metrics of Micrometer, "
                        "the JMX exporter or OpenTelemetry",
                        host);
}

static void mark_stale(JtRoster *roster, const GError *cause)
{
    g_autofree char *reason =
        g_strdup_printf("the list is from %s: %s", jt_format_clock(roster->listed_at).text, cause->message);
    for (guint i = 0; i < roster->jvms->len; i++) {
        JtListedJvm *jvm = roster->jvms->pdata[i];
        g_autoptr(JtSnapshot) before = jvm->snapshot;
        jvm->snapshot = jt_snapshot_new_stale(before, reason, JT_GAP_FAILED);
    }
}

bool jt_roster_refresh(JtRoster *roster, JtRosterUse use, JtMoment now, const JtDeadline *deadline, GError **error)
{
    if (roster->jvms && now.seconds < roster->due)
        return true;
    g_autoptr(GError) cause = NULL;
    double began = jt_moment_now().seconds;
    GPtrArray *jvms = list(roster, deadline, &cause);
    double rest = REST_FACTOR * (jt_moment_now().seconds - began);
    if (jvms) {
        g_autoptr(GPtrArray) before = roster->jvms;
        if (before)
            jt_listed_keep_alert_times(jvms, before);
        roster->jvms = jvms;
        roster->listed_at = now.time;
        roster->back_off = 0;
        double least = use == JT_FOR_COMMAND ? COMMAND_REFRESH_SECONDS : REFRESH_SECONDS;
        roster->due = now.seconds + fmax(least, rest);
        return true;
    }
    if (!roster->jvms)
        return jt_fail_again(error, cause);
    mark_stale(roster, cause);
    roster->back_off = CLAMP(2 * roster->back_off, FIRST_RETRY_SECONDS, REFRESH_SECONDS);
    roster->due = now.seconds + fmax(roster->back_off, rest);
    return true;
}

void jt_roster_expire(JtRoster *roster)
{
    roster->due = 0;
}

bool jt_roster_is_by_labels(const JtRoster *roster)
{
    return roster->selector != NULL;
}

const GPtrArray *jt_roster_jvms(const JtRoster *roster)
{
    return roster->jvms;
}

const JtListedJvm *jt_roster_find(const JtRoster *roster, const char *id)
{
    for (guint i = 0; id && *id && roster->jvms && i < roster->jvms->len; i++) {
        const JtListedJvm *jvm = roster->jvms->pdata[i];
        if (g_str_equal(jvm->snapshot->identity.id, id))
            return jvm;
    }
    return NULL;
}

const JtListedJvm *jt_roster_picked(const JtRoster *roster)
{
    bool is_narrowed = roster->pick || roster->selector;
    return is_narrowed && roster->jvms && roster->jvms->len == 1 ? roster->jvms->pdata[0] : NULL;
}
