#include "core/serve/hub.h"

#include "core/os/lock.h"
#include "core/serve/interest.h"

#define LOOK_AGAIN_US 100000
/* Of --timeout, so that a client with the same one hears of a slow target rather than of a slow server. */
#define WAIT_SHARE 0.6
/* Longer than any usual interval of Prometheus. */
#define SCRAPE_LASTS_US (5 * G_TIME_SPAN_MINUTE)

struct JtHub {
    GMutex mutex; /* guards the rest */
    GCond news;
    JtFleet *fleet;
    GHashTable *interests; /* JtInterest, by a member's id */
    GHashTable *receipts;  /* JtReceipt, by ticket, until the thread that asked takes it */
    void (*log)(const char *line);
    gint64 (*clock)(void);
    gint64 scraped_until;
};

JtHub *jt_hub_new(JtFleet *fleet, void (*log)(const char *line))
{
    JtHub *hub = g_new0(JtHub, 1);
    g_mutex_init(&hub->mutex);
    g_cond_init(&hub->news);
    hub->fleet = fleet;
    hub->log = log;
    hub->clock = g_get_monotonic_time;
    hub->interests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)jt_interest_free);
    hub->receipts = g_hash_table_new(g_int64_hash, g_int64_equal);
    return hub;
}

void jt_hub_free(JtHub *hub)
{
    jt_fleet_free(hub->fleet);
    g_hash_table_unref(hub->interests);
    g_hash_table_unref(hub->receipts);
    g_cond_clear(&hub->news);
    g_mutex_clear(&hub->mutex);
    g_free(hub);
}

void jt_hub_set_clock(JtHub *hub, gint64 (*clock)(void))
{
    JT_LOCK(&hub->mutex);
    hub->clock = clock;
}

/* Makes it if it is new. */
static JtInterest *interest_in(JtHub *hub, const char *id)
{
    JtInterest *interest = g_hash_table_lookup(hub->interests, id);
    if (!interest) {
        interest = jt_interest_new(hub->fleet->settings->policy.interval);
        g_hash_table_insert(hub->interests, g_strdup(id), interest);
    }
    return interest;
}

static void send_undo(const JtRequest *undo, void *watch)
{
    jt_watch_request(watch, undo);
}

/* Returns whether the interest has ended. */
static gboolean apply_interest(void *id, void *interest, void *data)
{
    const JtHub *hub = data;
    JtMember *member = g_hash_table_lookup(hub->fleet->by_id, id);
    if (!member)
        return TRUE;
    gint64 now = hub->clock();
    member->wanted = jt_interest_panes(interest, now);
    member->detail = jt_interest_wants_detail(interest, now);
    if (!jt_interest_is_abandoned(interest, now))
        return FALSE;
    jt_undo_log_run(jt_interest_undos(interest), send_undo, member->watch);
    return TRUE;
}

static void log_undo(const JtHub *hub, const JtReceipt *receipt)
{
    const char *verdict = "done";
    const char *detail = receipt->outcome.summary;
    if (receipt->error) {
        verdict = "failed";
        detail = receipt->error->message;
    }
    g_autofree char *line =
        g_strdup_printf("%s no client is left, so %s on %s %s: %s", jt_format_timestamp(receipt->time).text,
                        jt_request_action(&receipt->request), jt_request_target(&receipt->request), verdict, detail);
    hub->log(g_strdelimit(line, "\n", ' '));
}

/* Changes are noted here, in the order in which the target made them. The threads that asked may wake in another. */
static void take_receipt(JtHub *hub, JtReceipt *receipt)
{
    JtRequest *request = &receipt->request;
    if (request->origin != JT_FROM_HTTP) {
        log_undo(hub, receipt);
        jt_receipt_free(receipt);
        return;
    }
    if (!receipt->error)
        jt_interest_note_change(interest_in(hub, jt_request_target(request)), request, &receipt->outcome, hub->clock());
    g_hash_table_insert(hub->receipts, &request->ticket, receipt);
}

static guint32 scraped_panes(const JtHub *hub)
{
    const JtPlugin *const *plugins = hub->fleet->settings->plugins;
    guint32 panes = 0;
    for (int i = 0; plugins[i] && hub->clock() < hub->scraped_until; i++)
        if (jt_plugin_is(plugins[i], JT_SEEN_BY_SCRAPES))
            panes |= JT_PANE_BIT(i);
    return panes;
}

static void update(JtHub *hub)
{
    jt_fleet_update(hub->fleet);
    for (guint i = 0; i < hub->fleet->watches->len; i++)
        for (JtReceipt *receipt = NULL; (receipt = jt_watch_take_receipt(hub->fleet->watches->pdata[i]));)
            take_receipt(hub, receipt);
    g_hash_table_foreach_remove(hub->interests, apply_interest, hub);
    jt_fleet_demand(hub->fleet, scraped_panes(hub));
}

void jt_hub_update(JtHub *hub)
{
    JT_LOCK(&hub->mutex);
    update(hub);
    g_cond_broadcast(&hub->news);
}

/* What was saved from one to a file has no address, and is served as any file is. */
static bool is_reached_through_prometheus(const JtSnapshot *snapshot)
{
    return snapshot->identity.address && jt_snapshot_is_from_prometheus(snapshot);
}

JtPrometheusShare jt_hub_prometheus_share(JtHub *hub)
{
    JT_LOCK(&hub->mutex);
    const JtFleet *fleet = hub->fleet;
    guint count = 0;
    for (guint i = 0; i < fleet->members->len; i++)
        if (is_reached_through_prometheus(((const JtMember *)fleet->members->pdata[i])->snapshot))
            count++;
    if (count == 0)
        return JT_NO_PROMETHEUS;
    return fleet->scanner || count < fleet->members->len ? JT_SOME_PROMETHEUS : JT_ONLY_PROMETHEUS;
}

/* It updates by itself too, so that a request ends even while the server is stopping. */
static void await_news(JtHub *hub)
{
    if (!g_cond_wait_until(&hub->news, &hub->mutex, g_get_monotonic_time() + LOOK_AGAIN_US))
        update(hub);
}

static GPtrArray *served_snapshots(const JtHub *hub)
{
    g_autoptr(GPtrArray) all = jt_fleet_snapshots(hub->fleet);
    GPtrArray *snapshots = jt_snapshots_new();
    for (guint i = 0; i < all->len; i++)
        if (!is_reached_through_prometheus(all->pdata[i]))
            g_ptr_array_add(snapshots, jt_snapshot_ref(all->pdata[i]));
    return snapshots;
}

/* Adds to `members`, and holds, those that a selector picks. NULL picks all. */
static bool pick(const JtHub *hub, const char *selector, GPtrArray *members, GError **error)
{
    g_autoptr(GPtrArray) snapshots = served_snapshots(hub);
    if (selector)
        jt_snapshots_pick(snapshots, selector);
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        JtMember *member = g_hash_table_lookup(hub->fleet->by_id, snapshot->identity.id);
        if (member && !g_ptr_array_find(members, member, NULL)) {
            member->holds++;
            g_ptr_array_add(members, member);
        }
    }
    if (selector && snapshots->len == 0)
        return jt_fail(error, JT_ERROR_NOT_FOUND, "the server has no target like '%.200s'", selector);
    return true;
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

static void note_wish(JtHub *hub, const JtMember *member, const JtWish *wish)
{
    JtInterest *interest = interest_in(hub, member->snapshot->identity.id);
    gint64 now = hub->clock();
    jt_interest_renew(interest, wish->panes, now);
    if (wish->detail)
        jt_interest_renew_detail(interest, now);
}

/* Whether waiting for the member's next snapshot would gain nothing. */
static bool is_served(const JtMember *member, const JtWish *wish)
{
    if (member->snapshot->state == JT_TARGET_GONE || !member->listed)
        return true;
    JtDemand wanted = {.panes = JT_PANE_BIT(0)};
    if (member->open && wish->panes)
        wanted = (JtDemand){.panes = wish->panes, .open = true, .detail = wish->detail};
    return jt_demand_covers(&member->served, &wanted);
}

/* The member's snapshot, with a reason in place of each pane that it lacks. */
static JtSnapshot *complete(const JtHub *hub, const JtMember *member, guint32 panes)
{
    JtSnapshot *snapshot = jt_snapshot_copy(member->snapshot);
    snapshot->closed = !member->open;
    g_autoptr(GPtrArray) schemas = jt_plugins_schemas(hub->fleet->settings->plugins, panes);
    const char *reason = "the server attaches only to a target that somebody opens; name it as URL#PID";
    if (member->open)
        reason = "the target has not answered its server yet";
    jt_snapshot_fill_gaps(snapshot, schemas, reason, member->open ? JT_GAP_FAILED : JT_GAP_NO_DATA);
    return snapshot;
}

GPtrArray *jt_hub_read(JtHub *hub, const JtWish *wish, GError **error)
{
    JtDeadline deadline = jt_deadline(hub->fleet->settings->policy.timeout * WAIT_SHARE, NULL);
    JT_LOCK(&hub->mutex);
    g_autoptr(GPtrArray) members = pick_all(hub, wish->selectors, &deadline, error);
    if (!members)
        return NULL;
    bool opens = wish->opens && wish->selectors && *wish->selectors;
    JtWish awaited = *wish;
    if (wish->scrapes) {
        hub->scraped_until = hub->clock() + SCRAPE_LASTS_US;
        awaited.panes |= scraped_panes(hub);
    }
    bool served = true;
    for (guint i = 0; i < members->len; i++) {
        JtMember *member = members->pdata[i];
        if (opens)
            member->open = true;
        if (member->open && wish->panes)
            note_wish(hub, member, wish);
        served &= is_served(member, &awaited);
    }
    if (!served)
        update(hub);
    GPtrArray *snapshots = jt_snapshots_new();
    for (guint i = 0; i < members->len; i++) {
        while (!is_served(members->pdata[i], &awaited) && !jt_deadline_passed(&deadline))
            await_news(hub);
        const JtMember *member = members->pdata[i];
        if (!is_reached_through_prometheus(member->snapshot)) /* it may have turned out so meanwhile */
            g_ptr_array_add(snapshots, complete(hub, member, wish->panes));
    }
    return snapshots;
}

/* The worker gets the member's id in place of the client's selector, and nothing else that the client sent along. */
static void send_request(const JtMember *member, const JtRequest *request)
{
    g_autoptr(json_t) body =
        json_pack("{sO sO? ss}", "action", json_object_get(request->body, "action"), "arguments",
                  json_object_get(request->body, "arguments"), "target", member->snapshot->identity.id);
    JtRequest addressed = *request;
    addressed.body = body;
    jt_watch_request(member->watch, &addressed);
}

/* It needs no deadline, since each of the worker's calls has one. */
static JtReceipt *await_receipt(JtHub *hub, JtTicket ticket)
{
    void *receipt = NULL;
    while (!g_hash_table_steal_extended(hub->receipts, &ticket, NULL, &receipt))
        await_news(hub);
    return receipt;
}

static void await_snapshot_after(JtHub *hub, const JtMember *member, gint64 time)
{
    JtDeadline deadline = jt_deadline(hub->fleet->settings->policy.timeout, NULL);
    while (member->snapshot->time < time && member->snapshot->state == JT_TARGET_LIVE && !jt_deadline_passed(&deadline))
        await_news(hub);
}

JtReceipt *jt_hub_act(JtHub *hub, const JtRequest *request, JtIdentity *picked, GError **error)
{
    const char *selector = jt_request_target(request);
    JtDeadline deadline = jt_deadline(hub->fleet->settings->policy.timeout * WAIT_SHARE, NULL);
    JT_LOCK(&hub->mutex);
    g_autoptr(GPtrArray) members = pick_all(hub, (char *[]){(char *)selector, NULL}, &deadline, error);
    if (!members)
        return NULL;
    if (members->len != 1)
        return jt_fail_null(error, JT_ERROR_REFUSED, "'%.200s' matches %u targets; name one by its id", selector,
                            members->len);
    JtMember *member = members->pdata[0];
    if (!jt_plugins_act_in_memory(hub->fleet->settings->plugins, jt_request_action(request)))
        member->open = true;
    jt_identity_copy(picked, &member->snapshot->identity);
    send_request(member, request);
    JtReceipt *receipt = await_receipt(hub, request->ticket);
    if (request->mode == JT_FOR_REAL && !receipt->error)
        await_snapshot_after(hub, member, receipt->time);
    return receipt;
}
