#include "core/target/fleet.h"

#include "core/target/discovery.h"
#include "core/target/fleet_demand.h"
#include "core/target/fleet_tables.h"

#include <string.h>
#include <sys/eventfd.h>

#define CLOSED_KEPT_US ((gint64)10 * G_USEC_PER_SEC)
/* Long enough for a viewer or a scrape to learn of the death. */
#define OPEN_KEPT_US ((gint64)300 * G_USEC_PER_SEC)

typedef enum { CLOSED, OPEN } Opening;

static JtMember *add_member(JtFleet *fleet, const JtIdentity *identity, Opening opening)
{
    JtMember *member = jt_member_new(identity, fleet->plan.clock());
    member->open = opening == OPEN;
    g_ptr_array_add(fleet->members, member);
    g_hash_table_insert(fleet->by_id, g_strdup(identity->id), member);
    return member;
}

static void add_target(JtFleet *fleet, JtTarget *target, Opening opening)
{
    JtMember *member = add_member(fleet, target->identity, opening);
    if (opening == OPEN)
        member->watch = jt_watch_new(target, jt_open_demand(&fleet->plan, fleet->settings), fleet->wake);
    else
        member->watch = jt_watch_new_on_crew(target, jt_closed_demand(&fleet->plan), fleet->wake, fleet->crew);
    g_ptr_array_add(fleet->watches, member->watch);
}

static JtTable *merge(const JtFleet *fleet, int pane)
{
    const JtSchema *schema = fleet->settings->plugins[pane]->schema;
    if (pane > 0)
        return jt_merge_panes(fleet->members, schema);
    JtTable *overview = jt_merge_overviews(fleet->members, schema);
    if (overview->rows->len == 0)
        overview->reason =
            g_strdup(fleet->scanned ? "nothing to watch is running on this host; `jittop demo` starts something"
                                    : "looking for targets");
    if (fleet->left_out)
        overview->partial = jt_discovery_describe_left_out(fleet->left_out);
    return overview;
}

static void take_census(JtFleet *fleet)
{
    fleet->census = (JtCensus){0};
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtMember *member = fleet->members->pdata[i];
        if (member->listed)
            jt_census_add(&fleet->census, member->snapshot);
    }
}

static void merge_all(JtFleet *fleet)
{
    take_census(fleet);
    if (!fleet->plan.drawn)
        return;
    for (int pane = 0; fleet->settings->plugins[pane]; pane++) {
        g_clear_pointer(&fleet->merged[pane], jt_table_unref);
        if (jt_plugin_is(fleet->settings->plugins[pane], JT_FLEET_WIDE))
            fleet->merged[pane] = merge(fleet, pane);
    }
}

JtFleet *jt_fleet_new(const JtSettings *settings, JtFleetPlan plan)
{
    if (!plan.clock)
        plan.clock = g_get_monotonic_time;
    JtFleet *fleet = g_new0(JtFleet, 1);
    fleet->settings = settings;
    fleet->plan = plan;
    fleet->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    fleet->watches = g_ptr_array_new_with_free_func((GDestroyNotify)jt_watch_free);
    fleet->members = g_ptr_array_new_with_free_func((GDestroyNotify)jt_member_free);
    fleet->by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    fleet->merged = g_new0(JtTable *, jt_plugins_count(settings->plugins));
    if (plan.everything || (plan.followed && plan.followed->len))
        fleet->scanner = jt_scanner_new(settings, fleet->wake);
    if (plan.everything)
        fleet->crew = jt_crew_new();
    while (plan.targets && plan.targets->len)
        add_target(fleet, g_ptr_array_steal_index(plan.targets, 0), OPEN);
    merge_all(fleet);
    return fleet;
}

void jt_fleet_free(JtFleet *fleet)
{
    /* All are told first, so that they finish side by side. */
    for (guint i = 0; i < fleet->watches->len; i++)
        jt_watch_stop(fleet->watches->pdata[i]);
    g_clear_pointer(&fleet->scanner, jt_scanner_free);
    g_ptr_array_unref(fleet->watches);
    g_clear_pointer(&fleet->crew, jt_crew_free);
    g_ptr_array_unref(fleet->members);
    g_hash_table_unref(fleet->by_id);
    for (int i = 0; fleet->settings->plugins[i]; i++)
        g_clear_pointer(&fleet->merged[i], jt_table_unref);
    g_free(fleet->merged);
    close(fleet->wake);
    g_free(fleet);
}

/* Takes over a target that a scan has found. */
static void admit(JtFleet *fleet, JtTarget *target)
{
    bool is_new = !jt_fleet_find(fleet, target->identity->id);
    if (is_new && jt_identity_is_followed(target->identity, fleet->plan.followed))
        add_target(fleet, target, OPEN);
    else if (is_new && fleet->plan.everything)
        add_target(fleet, target, CLOSED);
    else
        jt_target_free(target);
}

/* Returns whether the scanner had news. */
static bool take_new_targets(JtFleet *fleet)
{
    if (!fleet->scanner)
        return false;
    /* Asked first: once it is true, all that the first scan found is there to be taken. */
    fleet->scanned = jt_scanner_has_scanned(fleet->scanner);
    guint left_out = jt_scanner_left_out(fleet->scanner);
    bool any = left_out != fleet->left_out;
    fleet->left_out = left_out;
    for (JtTarget *target = NULL; (target = jt_scanner_take(fleet->scanner));) {
        admit(fleet, target);
        any = true;
    }
    return any;
}

/* The listed members of each watch, as a GPtrArray. */
static GHashTable *group_by_watch(const JtFleet *fleet)
{
    GHashTable *groups = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < fleet->watches->len; i++)
        g_hash_table_insert(groups, fleet->watches->pdata[i], g_ptr_array_new());
    for (guint i = 0; i < fleet->members->len; i++) {
        JtMember *member = fleet->members->pdata[i];
        if (member->listed)
            g_ptr_array_add(g_hash_table_lookup(groups, member->watch), member);
    }
    return groups;
}

static void unlist(const GPtrArray *members)
{
    for (guint i = 0; i < members->len; i++) {
        JtMember *member = members->pdata[i];
        member->listed = false;
    }
}

/* Returns whether any snapshot is news. A Prometheus's are the same from one refresh to the next. */
static bool take_report(JtFleet *fleet, JtWatch *watch, const GPtrArray *snapshots, const JtDemand *served)
{
    bool differs = false;
    gint64 now = fleet->plan.clock();
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        JtMember *member = jt_fleet_find(fleet, snapshot->identity.id);
        if (!member)
            member = add_member(fleet, &snapshot->identity, snapshot->closed ? CLOSED : OPEN);
        else if (member->listed && member->watch != watch)
            continue; /* the same process by another way */
        member->watch = watch;
        member->listed = true;
        differs |= snapshot != member->snapshot || !jt_snapshot_is_only_listed(snapshot);
        if (fleet->plan.drawn)
            jt_member_keep_history(member, snapshot);
        jt_member_take_snapshot(member, snapshot, served, now);
    }
    return differs;
}

/* Returns whether any had news. */
static bool take_reports(JtFleet *fleet)
{
    bool any = false;
    g_autoptr(GHashTable) groups = NULL;
    for (guint i = 0; i < fleet->watches->len; i++) {
        JtWatch *watch = fleet->watches->pdata[i];
        JtDemand served;
        g_autoptr(GPtrArray) snapshots = jt_watch_take_snapshots(watch, &served);
        if (!snapshots)
            continue;
        if (!groups)
            groups = group_by_watch(fleet);
        const GPtrArray *before = g_hash_table_lookup(groups, watch);
        unlist(before);
        any |= before->len != snapshots->len;
        any |= take_report(fleet, watch, snapshots, &served);
    }
    return any;
}

static bool has_watched_rows(const JtFleet *fleet, const JtMember *member)
{
    const JtPlugin *const *plugins = fleet->settings->plugins;
    for (int i = 0; plugins[i]; i++)
        if (fleet->plan.watched & JT_PANE_BIT(i) &&
            jt_table_length(jt_snapshot_pane(member->snapshot, plugins[i]->schema)))
            return true;
    return false;
}

static bool is_recorded(const JtFleet *fleet, const JtMember *member)
{
    const JtSnapshot *snapshot = member->snapshot;
    bool was_read_open = member->open && member->served.open;
    if (!member->listed || jt_snapshot_is_only_listed(snapshot) || !(was_read_open || has_watched_rows(fleet, member)))
        return false;
    bool is_identified = snapshot->identity.runtime || snapshot->identity.pid;
    /* A recording, or a file that is being looked at, needs no second copy. */
    bool is_on_disk = snapshot->timeline || (fleet->plan.drawn && snapshot->state == JT_TARGET_FILE);
    return is_identified && !is_on_disk;
}

static void offer_to_recorder(const JtFleet *fleet)
{
    g_autoptr(GPtrArray) snapshots = jt_snapshots_new();
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtMember *member = fleet->members->pdata[i];
        if (is_recorded(fleet, member))
            g_ptr_array_add(snapshots, jt_snapshot_ref(member->snapshot));
    }
    if (snapshots->len)
        jt_recorder_offer(fleet->plan.recorder, g_steal_pointer(&snapshots));
}

static bool keeps_last_data(const JtFleet *fleet, const JtMember *member)
{
    return fleet->plan.drawn && member->open && jt_member_has_ended(member);
}

static void list_last_data(const JtFleet *fleet)
{
    for (guint i = 0; i < fleet->members->len; i++) {
        JtMember *member = fleet->members->pdata[i];
        if (keeps_last_data(fleet, member) && !member->snapshot->timeline)
            member->listed = true;
    }
}

static bool has_expired(const JtFleet *fleet, const JtMember *member)
{
    if (!fleet->scanner || !jt_member_has_ended(member))
        return false;
    if (member->snapshot->identity.address || keeps_last_data(fleet, member))
        return false;
    bool has_news = member->snapshot->alerts->len && has_watched_rows(fleet, member);
    gint64 kept = member->open || has_news ? OPEN_KEPT_US : CLOSED_KEPT_US;
    return fleet->plan.clock() - member->heard_at > kept;
}

static bool has_members(const JtFleet *fleet, const JtWatch *watch)
{
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtMember *member = fleet->members->pdata[i];
        if (member->watch == watch)
            return true;
    }
    return false;
}

/* Returns whether it dropped any. */
static bool drop_members(JtFleet *fleet)
{
    g_autoptr(GHashTable) bereft = g_hash_table_new(NULL, NULL); /* the watches that lose a member */
    gsize count = 0;
    g_autofree JtMember **members = (JtMember **)g_ptr_array_steal(fleet->members, &count);
    for (gsize i = 0; i < count; i++) {
        JtMember *member = members[i];
        bool is_over = !member->listed || has_expired(fleet, member);
        if (!is_over || member->holds) {
            g_ptr_array_add(fleet->members, member);
            continue;
        }
        g_hash_table_add(bereft, member->watch);
        g_hash_table_remove(fleet->by_id, member->snapshot->identity.id);
        jt_member_free(member);
    }
    for (guint i = fleet->watches->len; fleet->scanner && i-- > 0;) {
        const JtWatch *watch = fleet->watches->pdata[i];
        if (g_hash_table_contains(bereft, watch) && !has_members(fleet, watch))
            g_ptr_array_remove_index(fleet->watches, i);
    }
    return fleet->members->len < count;
}

void jt_fleet_update(JtFleet *fleet)
{
    bool changed = fleet->members->len == 0; /* the empty list's reason changes with the first scan */
    changed |= take_new_targets(fleet);
    changed |= take_reports(fleet);
    if (changed && fleet->plan.recorder)
        offer_to_recorder(fleet);
    list_last_data(fleet);
    changed |= drop_members(fleet);
    if (changed)
        merge_all(fleet);
}

static bool awaits_greeting(const JtMember *member)
{
    const JtSnapshot *snapshot = member->snapshot;
    bool has_answered = snapshot->state == JT_TARGET_LIVE && snapshot->panes->len;
    return !member->greeted && member->open && has_answered && jt_snapshot_is_hotspot(snapshot);
}

static void greet(JtMember *member, const char *action)
{
    g_autoptr(json_t) body = jt_request_new(action, json_pack("{sb}", "on", true));
    json_object_set_new(body, "target", json_string(member->snapshot->identity.id));
    JtRequest request = jt_request_issue(body, JT_FOR_REAL, JT_FROM_COMMAND);
    jt_watch_request(member->watch, &request);
    member->greeted = true;
}

void jt_fleet_demand(JtFleet *fleet, guint32 shared)
{
    for (guint i = 0; i < fleet->members->len; i++) {
        JtMember *member = fleet->members->pdata[i];
        if (fleet->plan.opening && awaits_greeting(member))
            greet(member, fleet->plan.opening);
    }
    jt_send_demands(fleet->members, &fleet->plan, fleet->settings, shared);
}

bool jt_fleet_has_scanned(const JtFleet *fleet)
{
    return fleet->scanned || !fleet->scanner;
}

JtMember *jt_fleet_find(const JtFleet *fleet, const char *id)
{
    return g_hash_table_lookup(fleet->by_id, id);
}

JtMember *jt_fleet_owner(const JtFleet *fleet, const JtRow *row)
{
    if (!row)
        return NULL;
    JtMember *by_key = jt_fleet_find(fleet, row->key); /* an overview's key is its member's id */
    if (by_key)
        return by_key;
    for (guint i = 0; i < fleet->members->len; i++) {
        JtMember *member = fleet->members->pdata[i];
        if (jt_table_find(jt_snapshot_pane(member->snapshot, row->schema), row->key))
            return member;
    }
    return NULL;
}

GPtrArray *jt_fleet_snapshots(const JtFleet *fleet)
{
    GPtrArray *snapshots = jt_snapshots_new();
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtMember *member = fleet->members->pdata[i];
        if (member->listed)
            g_ptr_array_add(snapshots, jt_snapshot_ref(member->snapshot));
    }
    return snapshots;
}
