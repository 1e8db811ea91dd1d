#include "core/target/fleet.h"

#include <string.h>
#include <sys/eventfd.h>

#define GONE_SHOWN_US ((gint64)10 * G_USEC_PER_SEC)
/* Long enough for a viewer or a scrape to learn of the death. */
#define OPEN_GONE_KEPT_US ((gint64)300 * G_USEC_PER_SEC)

static JtDemand standing_demand(const JtFleet *fleet, bool open)
{
    JtDemand demand = {.panes = JT_PANE_BIT(0),
                       .open = open,
                       .children = fleet->plan.recorder && !fleet->plan.drawn,
                       .position = fleet->plan.position,
                       .history = fleet->plan.drawn};
    bool recorded = fleet->plan.recorder && !fleet->plan.drawn;
    for (int i = 1; open && fleet->settings->plugins[i]; i++) {
        const JtPlugin *plugin = fleet->settings->plugins[i];
        g_autoptr(GArray) thresholds = jt_thresholds_list(fleet->settings->thresholds, plugin->schema);
        bool read = thresholds->len || plugin->farewell;
        if (plugin->continuous || read)
            demand.panes |= JT_PANE_BIT(i);
        if (plugin->continuous && !read && !recorded)
            demand.unseen |= JT_PANE_BIT(i);
        if (recorded && !plugin->continuous && !read && !plugin->on_request)
            demand.slow |= JT_PANE_BIT(i);
    }
    demand.panes |= demand.slow;
    return demand;
}

static JtMember *add_member(JtFleet *fleet, JtWatch *watch, const JtIdentity *identity, bool open)
{
    JtMember *member = g_new0(JtMember, 1);
    member->watch = watch;
    member->snapshot = jt_snapshot_new(identity, JT_TARGET_LIVE, g_get_real_time());
    member->history = fleet->plan.drawn ? jt_history_new() : NULL;
    member->open = open;
    member->listed = true;
    member->heard_at = g_get_monotonic_time();
    g_ptr_array_add(fleet->members, member);
    g_hash_table_insert(fleet->by_id, g_strdup(identity->id), member);
    return member;
}

static void add_target(JtFleet *fleet, JtTarget *target, bool open)
{
    JtMember *member = add_member(fleet, NULL, target->identity, open);
    member->watch = jt_watch_new(target, standing_demand(fleet, open), fleet->wake);
    g_ptr_array_add(fleet->watches, member->watch);
}

static void free_member(void *data)
{
    JtMember *member = data;
    jt_snapshot_unref(member->snapshot);
    g_clear_pointer(&member->history, jt_history_free);
    g_free(member);
}

void jt_member_hold(JtMember **slot, JtMember *member)
{
    if (*slot)
        (*slot)->holds--;
    if ((*slot = member))
        member->holds++;
}

const JtHistory *jt_member_history(const JtMember *member)
{
    return member->snapshot->history ? member->snapshot->history : member->history;
}

bool jt_member_was_asked(const JtMember *member, int pane)
{
    const JtDemand *served = &member->served;
    bool for_another = served->focus_only & JT_PANE_BIT(pane) && *served->focus &&
                       !g_str_equal(served->focus, member->snapshot->identity.id);
    return served->panes & ~served->unseen & JT_PANE_BIT(pane) && !for_another;
}

static void add_overview_row(JtTable *overview, const JtSnapshot *snapshot)
{
    const JtSchema *schema = overview->schema;
    const JtRow *row = jt_snapshot_first_row(snapshot, schema->id);
    const JtTable *pane = jt_snapshot_pane(snapshot, schema->id);
    if (row && pane->state == JT_PANE_OK) {
        jt_table_share(overview, row);
        return;
    }
    g_autoptr(JtRow) made = row ? jt_row_copy(row) : jt_row_new(schema, snapshot->identity.id);
    jt_row_set_text(made, schema->name, snapshot->identity.name);
    jt_row_set(made, jt_schema_find(schema, "pid"), snapshot->identity.pid ? (double)snapshot->identity.pid : NAN);
    jt_row_set_text(made, jt_schema_find(schema, "access"),
                    snapshot->state == JT_TARGET_GONE ? "gone"
                    : pane                            ? "stale"
                                                      : NULL);
    jt_row_set_text(made, jt_schema_find(schema, "note"), pane ? pane->reason : NULL);
    jt_table_share(overview, made);
}

static JtTable *merge(const JtFleet *fleet, int index)
{
    JtTable *merged = jt_table_new(fleet->settings->plugins[index]->schema);
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtMember *member = fleet->members->pdata[i];
        const JtTable *pane = jt_snapshot_pane(member->snapshot, merged->schema->id);
        if (member->listed && index == 0)
            add_overview_row(merged, member->snapshot);
        for (guint k = 0; member->listed && index > 0 && k < jt_table_length(pane); k++)
            jt_table_share(merged, jt_table_row(pane, k));
    }
    if (index == 0 && merged->rows->len == 0)
        merged->reason =
            g_strdup(fleet->scanned ? "nothing to watch is running on this host; `jittop demo` starts something"
                                    : "looking for targets");
    return merged;
}

static void merge_all(JtFleet *fleet)
{
    for (int i = 0; fleet->plan.drawn && fleet->settings->plugins[i]; i++) {
        g_clear_pointer(&fleet->merged[i], jt_table_unref);
        fleet->merged[i] = fleet->settings->plugins[i]->fleet_wide ? merge(fleet, i) : NULL;
    }
}

JtFleet *jt_fleet_new(const JtSettings *settings, JtFleetPlan plan)
{
    JtFleet *fleet = g_new0(JtFleet, 1);
    fleet->settings = settings;
    fleet->plan = plan;
    fleet->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    fleet->watches = g_ptr_array_new_with_free_func((GDestroyNotify)jt_watch_free);
    fleet->members = g_ptr_array_new_with_free_func(free_member);
    fleet->by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    fleet->merged = g_new0(JtTable *, jt_plugins_count(settings->plugins));
    fleet->scanner =
        plan.everything || (plan.followed && plan.followed->len) ? jt_scanner_new(settings, fleet->wake) : NULL;
    while (plan.targets && plan.targets->len)
        add_target(fleet, g_ptr_array_steal_index(plan.targets, 0), true);
    merge_all(fleet);
    return fleet;
}

void jt_fleet_free(JtFleet *fleet)
{
    for (guint i = 0; i < fleet->watches->len; i++)
        jt_watch_stop(fleet->watches->pdata[i]);
    g_clear_pointer(&fleet->scanner, jt_scanner_free);
    g_ptr_array_unref(fleet->watches);
    g_ptr_array_unref(fleet->members);
    g_hash_table_unref(fleet->by_id);
    for (int i = 0; fleet->settings->plugins[i]; i++)
        g_clear_pointer(&fleet->merged[i], jt_table_unref);
    g_free(fleet->merged);
    close(fleet->wake);
    g_free(fleet);
}

static void take_report(JtFleet *fleet, JtWatch *watch, const GPtrArray *snapshots, const JtDemand *served)
{
    for (guint i = 0; i < fleet->members->len; i++)
        ((JtMember *)fleet->members->pdata[i])->listed &= ((JtMember *)fleet->members->pdata[i])->watch != watch;
    for (guint i = 0; i < snapshots->len; i++) {
        const JtSnapshot *snapshot = snapshots->pdata[i];
        JtMember *member = g_hash_table_lookup(fleet->by_id, snapshot->identity.id);
        if (!member)
            member = add_member(fleet, watch, &snapshot->identity, !snapshot->closed);
        if (member->watch != watch && member->listed)
            continue; /* the same process by another way */
        member->watch = watch;
        member->listed = true;
        member->served = *served;
        member->open |= served->open && !snapshot->closed;
        if (member->snapshot->state != JT_TARGET_GONE || snapshot->state != JT_TARGET_GONE)
            member->heard_at = g_get_monotonic_time();
        if (member->snapshot->state != JT_TARGET_GONE || snapshot->time < member->ended_at)
            member->ended_at = snapshot->time;
        if (snapshot != member->snapshot && member->history && !snapshot->timeline)
            jt_history_add(member->history, snapshot);
        jt_snapshot_unref(member->snapshot);
        member->snapshot = jt_snapshot_ref(snapshot);
    }
}

static gboolean uses_watch(const void *member, const void *watch)
{
    return ((const JtMember *)member)->watch == watch;
}

static bool drop_ended(JtFleet *fleet)
{
    guint before = fleet->members->len;
    for (guint i = fleet->members->len; i-- > 0;) {
        JtMember *member = fleet->members->pdata[i];
        JtWatch *watch = member->watch;
        bool expired = member->snapshot->state == JT_TARGET_GONE && !(member->open && fleet->plan.drawn) &&
                       !member->snapshot->identity.address &&
                       g_get_monotonic_time() - member->heard_at > (member->open ? OPEN_GONE_KEPT_US : GONE_SHOWN_US);
        bool last_sight = member->snapshot->state == JT_TARGET_GONE && member->open && fleet->plan.drawn &&
                          !member->snapshot->timeline;
        member->listed |= last_sight; /* its server may forget it, but its last data stays */
        if (member->holds || (member->listed && !(expired && fleet->scanner)))
            continue;
        g_hash_table_remove(fleet->by_id, member->snapshot->identity.id);
        g_ptr_array_remove_index(fleet->members, i);
        if (!g_ptr_array_find_with_equal_func(fleet->members, watch, uses_watch, NULL) && fleet->scanner)
            g_ptr_array_remove(fleet->watches, watch);
    }
    return fleet->members->len != before;
}

static void admit(JtFleet *fleet, JtTarget *target)
{
    bool followed = false;
    for (guint i = 0; fleet->plan.followed && i < fleet->plan.followed->len; i++)
        followed |= strcasestr(target->identity->name, fleet->plan.followed->pdata[i]) != NULL;
    if ((followed || fleet->plan.everything) && !g_hash_table_contains(fleet->by_id, target->identity->id))
        add_target(fleet, target, followed);
    else
        jt_target_free(target);
}

/* A file that is being looked at needs no second copy. */
static void record(const JtFleet *fleet)
{
    g_autoptr(GPtrArray) snapshots = jt_snapshots_new();
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtMember *member = fleet->members->pdata[i];
        const JtSnapshot *snapshot = member->snapshot;
        if (member->listed && member->open && member->served.open &&
            (snapshot->identity.runtime || snapshot->identity.pid) && !snapshot->timeline &&
            !(fleet->plan.drawn && snapshot->state == JT_TARGET_FILE))
            g_ptr_array_add(snapshots, jt_snapshot_ref(snapshot));
    }
    if (snapshots->len)
        jt_recorder_offer(fleet->plan.recorder, g_steal_pointer(&snapshots));
}

void jt_fleet_update(JtFleet *fleet)
{
    bool changed = fleet->members->len == 0;
    fleet->scanned = fleet->scanner && jt_scanner_has_scanned(fleet->scanner);
    for (JtTarget *target = NULL; fleet->scanner && (target = jt_scanner_take(fleet->scanner)); changed = true)
        admit(fleet, target);
    for (guint i = 0; i < fleet->watches->len; i++) {
        JtDemand served;
        g_autoptr(GPtrArray) snapshots = jt_watch_take_snapshots(fleet->watches->pdata[i], &served);
        if (snapshots)
            take_report(fleet, fleet->watches->pdata[i], snapshots, &served);
        changed |= snapshots != NULL;
    }
    if (changed && fleet->plan.recorder)
        record(fleet);
    if (drop_ended(fleet) || changed)
        merge_all(fleet);
}

static void add_wishes(JtDemand *demand, const JtMember *member)
{
    demand->halted |= member->halted;
    if (!member->open || !(member->wanted || member->detail))
        return;
    demand->focus_only |= member->wanted & (~demand->panes | demand->unseen);
    demand->panes |= member->wanted;
    demand->unseen &= ~member->wanted;
    demand->slow &= ~member->wanted;
    demand->detail |= member->detail;
    if (member->snapshot->identity.address)
        g_strlcpy(demand->focus, member->snapshot->identity.id, sizeof demand->focus);
}

static void greet(const JtFleet *fleet, JtMember *member)
{
    const JtSnapshot *snapshot = member->snapshot;
    if (!fleet->plan.opening || member->greeted || !member->open || snapshot->state != JT_TARGET_LIVE ||
        !snapshot->panes->len || !jt_snapshot_is_hotspot(snapshot))
        return;
    g_autoptr(json_t) body = jt_request_new(fleet->plan.opening, json_pack("{sb}", "on", true));
    json_object_set_new(body, "target", json_string(snapshot->identity.id));
    JtRequest request = jt_request_issue(body, JT_FOR_REAL, JT_FROM_COMMAND);
    jt_watch_request(member->watch, &request);
    member->greeted = true;
}

void jt_fleet_demand(JtFleet *fleet, guint32 shared)
{
    JtDemand standing[] = {standing_demand(fleet, false), standing_demand(fleet, true)};
    standing[true].panes |= shared;
    standing[true].unseen &= ~shared;
    g_autoptr(GHashTable) demands = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtMember *member = fleet->members->pdata[i];
        JtDemand *demand = g_hash_table_lookup(demands, member->watch);
        /* A server was named, even if some of its targets were not. */
        bool open = member->open || member->snapshot->identity.address;
        if (!demand)
            g_hash_table_insert(demands, member->watch, demand = g_memdup2(&standing[open], sizeof *demand));
        add_wishes(demand, member);
        greet(fleet, fleet->members->pdata[i]);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, demands);
    for (void *watch = NULL, *demand = NULL; g_hash_table_iter_next(&each, &watch, &demand);)
        jt_watch_set_demand(watch, *(const JtDemand *)demand);
}

GPtrArray *jt_fleet_snapshots(const JtFleet *fleet)
{
    GPtrArray *snapshots = jt_snapshots_new();
    for (guint i = 0; i < fleet->members->len; i++)
        if (((const JtMember *)fleet->members->pdata[i])->listed)
            g_ptr_array_add(snapshots, jt_snapshot_ref(((const JtMember *)fleet->members->pdata[i])->snapshot));
    return snapshots;
}

JtMember *jt_fleet_owner(const JtFleet *fleet, const JtRow *row)
{
    JtMember *member = row ? g_hash_table_lookup(fleet->by_id, row->key) : NULL;
    for (guint i = 0; row && !member && i < fleet->members->len; i++)
        if (jt_table_find(jt_snapshot_pane(((JtMember *)fleet->members->pdata[i])->snapshot, row->schema->id),
                          row->key))
            member = fleet->members->pdata[i];
    return member;
}

bool jt_fleet_has_scanned(const JtFleet *fleet)
{
    return fleet->scanned || !fleet->scanner;
}
