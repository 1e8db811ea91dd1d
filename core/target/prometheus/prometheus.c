#include "core/target/prometheus/prometheus.h"

#include "core/model/text.h"
#include "core/target/prometheus/opened.h"
#include "core/target/prometheus/roster.h"

typedef struct {
    JtService service;
    JtPrometheus prometheus;
    JtRoster *roster;
    GHashTable *opened; /* of JtOpened, by id */
    char *last_ended;   /* the id of the latest of those to end, or NULL */
} Fleet;

/* NULL for an id, which may be NULL, that is neither open nor in the list. */
static JtOpened *open_jvm(Fleet *fleet, const char *id)
{
    JtOpened *opened = id ? g_hash_table_lookup(fleet->opened, id) : NULL;
    const JtListedJvm *jvm = jt_roster_find(fleet->roster, id);
    if (opened && jvm) {
        jt_opened_relist(opened, jvm);
    } else if (jvm) {
        opened = jt_opened_new(jvm, &fleet->prometheus, fleet->service.settings, fleet->service.cancelled);
        g_hash_table_insert(fleet->opened, g_strdup(id), opened);
    }
    return opened;
}

/* The JVM that somebody is looking at, or NULL. At first a console's focus is on the URL itself, which is no JVM. */
static JtOpened *open_in_focus(Fleet *fleet, const JtDemand *demand)
{
    if (!demand->open)
        return NULL;
    JtOpened *opened = open_jvm(fleet, demand->server.focus);
    const JtListedJvm *picked = jt_roster_picked(fleet->roster);
    /* Whoever asks for the list by labels gets the list, however short it is. */
    bool wants_list = demand->panes == JT_PANE_BIT(0) && jt_roster_is_by_labels(fleet->roster);
    if (!opened && picked && !wants_list)
        return open_jvm(fleet, picked->snapshot->identity.id);
    return opened;
}

static gboolean is_idle(G_GNUC_UNUSED void *id, void *opened, G_GNUC_UNUSED void *data)
{
    return jt_opened_is_idle(opened);
}

static JtSnapshot *unfocused_snapshot(const Fleet *fleet, const JtSnapshot *listed, const JtDemand *demand)
{
    JtOpened *opened = demand->open ? g_hash_table_lookup(fleet->opened, listed->identity.id) : NULL;
    JtSnapshot *snapshot = opened ? jt_opened_glance(opened, demand) : NULL;
    return snapshot ? snapshot : jt_snapshot_ref(listed);
}

/* True only the first time. */
static bool has_just_ended(Fleet *fleet, const JtSnapshot *snapshot)
{
    if (!snapshot || snapshot->state != JT_TARGET_GONE || g_strcmp0(fleet->last_ended, snapshot->identity.id) == 0)
        return false;
    jt_set_text(&fleet->last_ended, snapshot->identity.id);
    return true;
}

static GPtrArray *sample(JtService *service, const JtDemand *demand, JtMoment now, const JtDeadline *deadline,
                         GError **error)
{
    Fleet *fleet = (Fleet *)service;
    JtRosterUse use = demand->fixed ? JT_FOR_COMMAND : JT_FOR_VIEWER;
    if (!jt_roster_refresh(fleet->roster, use, now, deadline, error))
        return NULL;
    JtOpened *in_focus = open_in_focus(fleet, demand);
    JtSnapshot *focused = in_focus ? jt_opened_sample(in_focus, demand) : NULL;
    if (has_just_ended(fleet, focused)) { /* a command would end with it, unless the list has its successor */
        jt_roster_expire(fleet->roster);
        jt_roster_refresh(fleet->roster, use, now, deadline, NULL);
    }
    g_hash_table_foreach_remove(fleet->opened, is_idle, NULL);

    const GPtrArray *jvms = jt_roster_jvms(fleet->roster);
    GPtrArray *snapshots = jt_snapshots_new();
    for (guint i = 0; i < jvms->len; i++) {
        const JtListedJvm *jvm = jvms->pdata[i];
        if (focused && g_str_equal(focused->identity.id, jvm->snapshot->identity.id))
            g_ptr_array_add(snapshots, g_steal_pointer(&focused));
        else
            g_ptr_array_add(snapshots, unfocused_snapshot(fleet, jvm->snapshot, demand));
    }
    if (focused) /* it has left the list while somebody looks at it */
        g_ptr_array_add(snapshots, focused);
    return snapshots;
}

static bool act(JtService *service, const JtRequest *request, JtOutcome *outcome, GError **error)
{
    Fleet *fleet = (Fleet *)service;
    JtOpened *opened = open_jvm(fleet, jt_request_target(request));
    if (!opened)
        return jt_fail(error, JT_ERROR_NOT_FOUND, "Prometheus at %s no longer lists that JVM",
                       jt_http_host(service->http));
    return jt_opened_act(opened, request, outcome, error);
}

static void free_fleet(JtService *service)
{
    Fleet *fleet = (Fleet *)service;
    g_hash_table_unref(fleet->opened);
    g_clear_pointer(&fleet->roster, jt_roster_free);
    g_free(fleet->last_ended);
    g_free((char *)fleet->prometheus.route);
    g_free(fleet);
}

JtService *jt_prometheus_service_new(JtHttp *http, const char *route, const JtSettings *settings,
                                     const atomic_bool *cancelled, GError **error)
{
    static const JtServiceOps ops = {.sample = sample, .act = act, .free = free_fleet};
    Fleet *fleet = g_new0(Fleet, 1);
    fleet->service = (JtService){.ops = &ops, .http = http, .settings = settings, .cancelled = cancelled};
    fleet->prometheus = (JtPrometheus){.http = http, .route = g_strdup(route)};
    fleet->opened = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)jt_opened_free);
    fleet->roster = jt_roster_new(&fleet->prometheus, settings, error);
    if (!fleet->roster) {
        free_fleet(&fleet->service);
        return NULL;
    }
    return &fleet->service;
}
