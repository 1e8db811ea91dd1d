#include "core/serve/hub.h"

#include "core/model/undo_log.h"
#include "core/os/lock.h"

#define LOOK_AGAIN_US 100000
/* Of --timeout, so that a client with the same one hears of a slow target rather than of a slow server. */
#define WAIT_SHARE 0.6
/* Longer than a client's back-off, so that a short loss of the network stops nothing. */
#define ABANDONED_INTERVALS 60

/* When each wish for one member lapses. */
typedef struct {
    gint64 panes[32];
    gint64 detail;
    gint64 interest;  /* in any pane */
    JtUndoLog *undos; /* of what clients have switched on; they are run when that lapses */
} Lapses;

struct JtHub {
    GMutex mutex; /* guards the rest */
    GCond news;
    JtFleet *fleet;
    GHashTable *lapses;   /* by id */
    GHashTable *receipts; /* by ticket */
    void (*log)(const char *line);
};

static void free_lapses(void *lapses)
{
    jt_undo_log_free(((Lapses *)lapses)->undos);
    g_free(lapses);
}

JtHub *jt_hub_new(JtFleet *fleet, void (*log)(const char *line))
{
    JtHub *hub = g_new0(JtHub, 1);
    g_mutex_init(&hub->mutex);
    g_cond_init(&hub->news);
    hub->fleet = fleet;
    hub->log = log;
    hub->lapses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_lapses);
    hub->receipts = g_hash_table_new(g_int64_hash, g_int64_equal);
    return hub;
}

void jt_hub_free(JtHub *hub)
{
    jt_fleet_free(hub->fleet);
    g_hash_table_unref(hub->lapses);
    g_hash_table_unref(hub->receipts);
    g_cond_clear(&hub->news);
    g_mutex_clear(&hub->mutex);
    g_free(hub);
}

static void send_undo(const JtRequest *undo, void *watch)
{
    jt_watch_request(watch, undo);
}

static gboolean apply_wishes(void *id, void *value, void *fleet)
{
    const Lapses *lapses = value;
    JtMember *member = g_hash_table_lookup(((JtFleet *)fleet)->by_id, id);
    if (!member)
        return TRUE;
    gint64 now = g_get_monotonic_time();
    member->wanted = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lapses->panes); i++)
        member->wanted |= lapses->panes[i] > now ? JT_PANE_BIT(i) : 0;
    member->detail = lapses->detail > now;
    if (lapses->interest > now)
        return FALSE;
    jt_undo_log_run(lapses->undos, send_undo, member->watch);
    return TRUE;
}

/* A client's thread waits for its receipt. Nobody waits for that of an undo of the hub's own. */
static void take_receipt(const JtHub *hub, JtReceipt *receipt)
{
    if (receipt->request.origin == JT_FROM_HTTP) {
        g_hash_table_insert(hub->receipts, &receipt->request.ticket, receipt);
        return;
    }
    g_autofree char *line = g_strdup_printf(
        "%s no client is left, so %s on %s %s: %s", jt_format_timestamp(receipt->time).text,
        jt_request_action(&receipt->request), jt_request_target(&receipt->request), receipt->error ? "failed" : "done",
        receipt->error ? receipt->error->message : receipt->outcome.summary);
    hub->log(g_strdelimit(line, "\n", ' '));
    jt_receipt_free(receipt);
}

static void update(JtHub *hub)
{
    jt_fleet_update(hub->fleet);
    for (guint i = 0; i < hub->fleet->watches->len; i++)
        for (JtReceipt *receipt = NULL; (receipt = jt_watch_take_receipt(hub->fleet->watches->pdata[i]));)
            take_receipt(hub, receipt);
    g_hash_table_foreach_remove(hub->lapses, apply_wishes, hub->fleet);
    jt_fleet_demand(hub->fleet, 0);
}

void jt_hub_update(JtHub *hub)
{
    JT_LOCK(&hub->mutex);
    update(hub);
    g_cond_broadcast(&hub->news);
}

/* It updates by itself too, so that a request ends even while the server is stopping. */
static void await_news(JtHub *hub)
{
    if (!g_cond_wait_until(&hub->news, &hub->mutex, g_get_monotonic_time() + LOOK_AGAIN_US))
        update(hub);
}

static bool pick(const JtHub *hub, const char *selector, GPtrArray *members, GError **error)
{
    g_autoptr(GPtrArray) snapshots = jt_fleet_snapshots(hub->fleet);
    if (selector)
        jt_snapshots_pick(snapshots, selector);
    for (guint i = 0; i < snapshots->len; i++) {
        JtMember *member =
            g_hash_table_lookup(hub->fleet->by_id, ((const JtSnapshot *)snapshots->pdata[i])->identity.id);
        if (member && !g_ptr_array_find(members, member, NULL)) {
            member->holds++;
            g_ptr_array_add(members, member);
        }
    }
    return !selector || snapshots->len ||
           jt_fail(error, JT_ERROR_NOT_FOUND, "the server has no target like '%.200s'", selector);
}

static void release(void *member)
{
    ((JtMember *)member)->holds--;
}

/* The array holds its members, and must be freed under the mutex. */
static GPtrArray *pick_all(JtHub *hub, char *const *selectors, const JtDeadline *deadline, GError **error)
{
    while (!jt_fleet_has_scanned(hub->fleet) && !jt_deadline_passed(deadline))
        await_news(hub);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(release);
    if (!selectors || !*selectors)
        pick(hub, NULL, members, NULL);
    for (; selectors && *selectors; selectors++)
        if (!pick(hub, *selectors, members, error))
            return NULL;
    return g_steal_pointer(&members);
}

static double wish_seconds(const JtHub *hub)
{
    return JT_WISH_INTERVALS * MAX(hub->fleet->settings->interval, 1);
}

static double interest_seconds(const JtHub *hub)
{
    return MAX(wish_seconds(hub), ABANDONED_INTERVALS * hub->fleet->settings->interval);
}

static Lapses *note_wish(JtHub *hub, const JtMember *member, const JtWish *wish)
{
    Lapses *lapses = g_hash_table_lookup(hub->lapses, member->snapshot->identity.id);
    if (!lapses)
        g_hash_table_insert(hub->lapses, g_strdup(member->snapshot->identity.id),
                            lapses = g_memdup2(&(Lapses){.undos = jt_undo_log_new(NULL)}, sizeof(Lapses)));
    gint64 until = jt_deadline(wish_seconds(hub), NULL).at;
    for (size_t i = 0; i < G_N_ELEMENTS(lapses->panes); i++)
        lapses->panes[i] = wish->panes & JT_PANE_BIT(i) ? until : lapses->panes[i];
    lapses->detail = wish->detail ? until : lapses->detail;
    lapses->interest = jt_deadline(interest_seconds(hub), NULL).at;
    return lapses;
}

/* A client that is killed or cut off cannot switch off what it has switched on. */
static void keep_undo(JtHub *hub, const JtMember *member, JtReceipt *receipt)
{
    JtUndoLog *undos = note_wish(hub, member, &(JtWish){0})->undos;
    bool starts = jt_outcome_is_undone_on_exit(&receipt->outcome);
    if (starts)
        jt_outcome_note(&receipt->outcome, "So does the server, once no client has read this target for %s.",
                        jt_format(JT_SECONDS, interest_seconds(hub)).text);
    if (receipt->request.mode == JT_DRY_RUN)
        return;
    if (starts)
        jt_undo_log_add_switch(undos, &receipt->request, json_deep_copy(receipt->outcome.undo));
    else if (jt_request_switches_off(&receipt->request))
        jt_undo_log_remove_switch(undos, &receipt->request);
}

static bool is_served(const JtMember *member, const JtWish *wish)
{
    JtDemand wanted = {.panes = wish->panes, .open = true, .detail = wish->detail};
    return member->snapshot->state == JT_TARGET_GONE || !member->listed ||
           jt_demand_covers(&member->served, member->open && wish->panes ? &wanted : &(JtDemand){JT_PANE_BIT(0)});
}

/* The member's snapshot, with a reason in place of each pane that it lacks. */
static JtSnapshot *complete(const JtHub *hub, const JtMember *member, guint32 panes)
{
    JtSnapshot *snapshot = jt_snapshot_copy(member->snapshot);
    snapshot->closed = !member->open;
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(hub->fleet->settings->plugins, panes);
    jt_snapshot_fill_gaps(snapshot, schemas,
                          member->open ? "the target has not answered its server yet"
                                       : "the server attaches only to a target that somebody opens; name it as URL#PID",
                          member->open);
    return snapshot;
}

GPtrArray *jt_hub_read(JtHub *hub, const JtWish *wish, GError **error)
{
    JtDeadline deadline = jt_deadline(hub->fleet->settings->timeout * WAIT_SHARE, NULL);
    JT_LOCK(&hub->mutex);
    g_autoptr(GPtrArray) members = pick_all(hub, wish->selectors, &deadline, error);
    if (!members)
        return NULL;
    bool served = true;
    for (guint i = 0; i < members->len; i++) {
        JtMember *member = members->pdata[i];
        member->open |= wish->opens && wish->selectors && *wish->selectors;
        if (member->open && wish->panes)
            note_wish(hub, member, wish);
        served &= is_served(member, wish);
    }
    if (!served)
        update(hub);
    GPtrArray *snapshots = jt_snapshots_new();
    for (guint i = 0; i < members->len; i++) {
        while (!is_served(members->pdata[i], wish) && !jt_deadline_passed(&deadline))
            await_news(hub);
        g_ptr_array_add(snapshots, complete(hub, members->pdata[i], wish->panes));
    }
    return snapshots;
}

JtReceipt *jt_hub_act(JtHub *hub, const JtRequest *request, JtIdentity *picked, GError **error)
{
    const char *selector = jt_request_target(request);
    JtDeadline deadline = jt_deadline(hub->fleet->settings->timeout * WAIT_SHARE, NULL);
    JT_LOCK(&hub->mutex);
    g_autoptr(GPtrArray) members = pick_all(hub, (char *[]){(char *)selector, NULL}, &deadline, error);
    if (!members)
        return NULL;
    if (members->len != 1)
        return jt_fail_null(error, JT_ERROR_REFUSED, "'%.200s' matches %u targets; name one by its id", selector,
                            members->len);
    JtMember *member = members->pdata[0];
    member->open = true;
    jt_identity_copy(picked, &member->snapshot->identity);
    g_autoptr(json_t) body = json_pack("{sO sO? ss}", "action", json_object_get(request->body, "action"), "arguments",
                                       json_object_get(request->body, "arguments"), "target", picked->id);
    JtRequest addressed = *request;
    addressed.body = body;
    jt_watch_request(member->watch, &addressed);
    void *found = NULL;
    while (!g_hash_table_steal_extended(hub->receipts, &request->ticket, NULL, &found))
        await_news(hub); /* each of the worker's calls has a deadline */
    JtReceipt *receipt = found;
    if (!receipt->error)
        keep_undo(hub, member, receipt);
    deadline = jt_deadline(hub->fleet->settings->timeout, NULL);
    while (request->mode == JT_FOR_REAL && !receipt->error && member->snapshot->time < receipt->time &&
           member->snapshot->state == JT_TARGET_LIVE && !jt_deadline_passed(&deadline))
        await_news(hub);
    return receipt;
}
