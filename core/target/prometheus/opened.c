#include "core/target/prometheus/opened.h"

#include "core/model/standing.h"
#include "core/model/targets_pane.h"
#include "core/model/text.h"
#include "core/target/prometheus/delegate.h"
#include "core/target/prometheus/named_server.h"
#include "core/target/prometheus/second_hand.h"
#include "core/target/prometheus/stored.h"

/* How long the list waits for a server, where there will be a later sample to take its answer. */
#define PATIENCE_SECONDS 1
#define IDLE_SECONDS 30

#define SERVICE_CAUSE "no `jittop serve` is known for it, only its own metrics"
#define SERVICE_ADVICE                                                                                                 \
    "for methods, compiles and changes, run `jittop serve` on its host, and have Prometheus scrape it"

struct JtOpened {
    const JtSettings *settings;
    const atomic_bool *cancelled;
    JtSnapshot *listed;
    JtListedKind kind;
    JtStored *stored;

    JtDelegate *delegate; /* NULL for the cause below */
    char *cause, *advice;
    JtSnapshot *served; /* the server's latest, or NULL if the last try has failed */

    bool is_changed;
    double used_at; /* in a JtMoment's seconds */
};

static void find_server(JtOpened *opened, const JtListedJvm *jvm, const JtPrometheus *prometheus)
{
    g_autoptr(GError) error = NULL;
    const char *id = jvm->snapshot->identity.id;
    JtHttp *http = jt_named_server_http(opened->settings, prometheus->http, jvm->instance, id, &error);
    if (http) {
        opened->delegate = jt_delegate_new(http, opened->settings, opened->cancelled);
        return;
    }
    opened->cause = g_strdup(error->message);
    if (jt_error_is(error, JT_ERROR_NOT_FOUND))
        opened->advice = jt_named_server_advice(jvm->instance);
}

JtOpened *jt_opened_new(const JtListedJvm *jvm, const JtPrometheus *prometheus, const JtSettings *settings,
                        const atomic_bool *cancelled)
{
    JtOpened *opened = g_new0(JtOpened, 1);
    opened->settings = settings;
    opened->cancelled = cancelled;
    opened->listed = jt_snapshot_ref(jvm->snapshot);
    opened->kind = jvm->kind;
    opened->stored = jt_stored_new(prometheus, settings, jvm);
    if (jvm->kind == JT_FROM_JITTOP) {
        find_server(opened, jvm, prometheus);
    } else {
        opened->cause = g_strdup(SERVICE_CAUSE);
        opened->advice = g_strdup(SERVICE_ADVICE);
    }
    return opened;
}

void jt_opened_free(JtOpened *opened)
{
    g_clear_pointer(&opened->delegate, jt_delegate_free);
    g_clear_pointer(&opened->served, jt_snapshot_unref);
    jt_stored_free(opened->stored);
    jt_snapshot_unref(opened->listed);
    g_free(opened->cause);
    g_free(opened->advice);
    g_free(opened);
}

void jt_opened_relist(JtOpened *opened, const JtListedJvm *jvm)
{
    JtSnapshot *before = opened->listed;
    opened->listed = jt_snapshot_ref(jvm->snapshot);
    jt_snapshot_unref(before);
}

/* So that its row stays who it is in the list. */
static void fit_into_list(const JtOpened *opened, JtSnapshot *snapshot)
{
    const JtSchema *schema = opened->settings->plugins[0]->schema;
    const JtRow *listed = jt_snapshot_first_row(opened->listed, schema);
    const JtTable *targets = jt_snapshot_pane(snapshot, schema);
    jt_set_text(&snapshot->identity.host, opened->listed->identity.host);
    jt_set_text(&snapshot->identity.address, opened->listed->identity.address);
    if (jt_table_length(targets) != 1)
        return;
    g_autoptr(JtRow) row = jt_row_copy(jt_table_row(targets, 0));
    jt_row_set_text(row, JT_TARGETS_HOST, jt_row_text(listed, JT_TARGETS_HOST));
    if (jt_row_text(listed, JT_TARGETS_CONTAINER))
        jt_row_set_text(row, JT_TARGETS_CONTAINER, jt_row_text(listed, JT_TARGETS_CONTAINER));
    jt_snapshot_put_pane(snapshot, jt_table_new_with_row(targets, row));
    jt_snapshot_put_standing(snapshot, schema);
}

static bool has_ended(const JtOpened *opened)
{
    return opened->served && opened->served->state == JT_TARGET_GONE;
}

/* Sets `served`. The last word of a JVM that has ended stays, since its server soon forgets it. */
static bool ask_server(JtOpened *opened, const JtDemand *demand, double seconds, GError **error)
{
    if (has_ended(opened))
        return true;
    JtDeadline patience = jt_deadline(seconds, opened->cancelled);
    g_autoptr(JtSnapshot) snapshot = jt_delegate_sample(opened->delegate, demand, &patience, error);
    g_clear_pointer(&opened->served, jt_snapshot_unref);
    if (!snapshot)
        return false;
    opened->served = jt_snapshot_copy(snapshot);
    fit_into_list(opened, opened->served);
    return true;
}

static double patience_for(const JtOpened *opened, const JtDemand *demand)
{
    /* A command has no later sample. */
    if (demand->fixed || demand->one_shot)
        return JT_DELEGATE_TIMEOUTS * opened->settings->policy.timeout + PATIENCE_SECONDS;
    return jt_delegate_is_failing(opened->delegate) ? 0 : PATIENCE_SECONDS;
}

/* Opening runs no rule on jittop's metrics, and finds no figure that a service lacks. So where the list could not say
 * "no alert" for those reasons, that stays unknown. */
static void keep_unjudged(const JtOpened *opened, JtSnapshot *snapshot)
{
    const JtTable *targets = jt_snapshot_pane(snapshot, opened->settings->plugins[0]->schema);
    if (opened->listed->diagnosis != JT_UNDIAGNOSED || jt_table_length(targets) != 1)
        return;
    g_autoptr(JtRow) row = jt_row_copy(jt_table_row(targets, 0));
    bool rules_have_run = opened->kind == JT_FROM_SERVICE && !jt_row_is_null(row, JT_TARGETS_CODE_CACHE);
    if (rules_have_run || jt_row_number(row, JT_TARGETS_ALERTS) > 0)
        return;
    const char *why = jt_row_text(jt_snapshot_first_row(opened->listed, row->schema), JT_TARGETS_NOTE);
    g_autofree char *note = g_strjoin("; ", why ? why : "not judged", jt_row_text(row, JT_TARGETS_NOTE), NULL);
    jt_row_set_text(row, JT_TARGETS_NOTE, note);
    jt_row_set_text(row, JT_TARGETS_SEVERITY, NULL);
    jt_row_set(row, JT_TARGETS_ALERTS, NAN);
    jt_snapshot_put_pane(snapshot, jt_table_new_with_row(targets, row));
}

static JtSnapshot *ask_prometheus(JtOpened *opened, const JtDemand *demand, const JtShortfall *shortfall)
{
    JtDeadline deadline = jt_deadline(opened->settings->policy.timeout, opened->cancelled);
    JtSnapshot *snapshot = jt_stored_sample(opened->stored, opened->listed, &deadline);
    jt_second_hand_complete(snapshot, demand->panes, shortfall, opened->settings->plugins);
    fit_into_list(opened, snapshot);
    keep_unjudged(opened, snapshot);
    return snapshot;
}

JtSnapshot *jt_opened_sample(JtOpened *opened, const JtDemand *demand)
{
    opened->used_at = jt_moment_now().seconds;
    if (!opened->delegate)
        return ask_prometheus(opened, demand, &(JtShortfall){opened->cause, opened->advice, JT_GAP_NO_DATA});
    g_autoptr(GError) error = NULL;
    if (ask_server(opened, demand, patience_for(opened, demand), &error))
        return jt_snapshot_ref(opened->served);
    g_autofree char *cause = g_strconcat("its server cannot be read: ", error->message, NULL);
    return ask_prometheus(opened, demand, &(JtShortfall){.cause = cause, .gap = JT_GAP_FAILED});
}

JtSnapshot *jt_opened_glance(JtOpened *opened, const JtDemand *demand)
{
    if (!opened->is_changed && !has_ended(opened))
        return NULL;
    JtDemand least = *demand;
    least.panes &= ~demand->server.focus_only;
    least.detail = false;
    least.server = (JtServerDemand){0};
    ask_server(opened, &least, 0, NULL);
    return opened->served ? jt_snapshot_ref(opened->served) : NULL;
}

bool jt_opened_is_idle(const JtOpened *opened)
{
    return !opened->is_changed && !has_ended(opened) && jt_moment_now().seconds - opened->used_at > IDLE_SECONDS;
}

bool jt_opened_act(JtOpened *opened, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    opened->used_at = jt_moment_now().seconds;
    if (!opened->delegate) {
        g_autofree char *why = g_strjoin("; ", opened->cause, opened->advice, NULL);
        return jt_fail(error, JT_ERROR_REFUSED, "no change can go through Prometheus, and %s", why);
    }
    if (!jt_delegate_act(opened->delegate, request, outcome, error))
        return false;
    opened->is_changed |= request->mode == JT_FOR_REAL;
    return true;
}
