#include "tui/console/fleet.h"

#include <sys/eventfd.h>

#define GONE_SHOWN_US ((gint64)10 * G_USEC_PER_SEC)

static JtDemand standing_demand(const JtFleet *fleet, bool open)
{
    JtDemand demand = {.panes = JT_PANE_BIT(0), .open = open};
    for (int i = 0; open && fleet->settings->plugins[i]; i++) {
        const JtPlugin *plugin = fleet->settings->plugins[i];
        g_autoptr(GArray) thresholds = jt_thresholds_list(fleet->settings->thresholds, plugin->schema);
        if (plugin->continuous || thresholds->len)
            demand.panes |= JT_PANE_BIT(i);
    }
    return demand;
}

static void add_member(JtFleet *fleet, JtTarget *target, bool open)
{
    JtMember *member = g_new(JtMember, 1);
    member->snapshot = jt_snapshot_new(jt_target_identity(target), JT_TARGET_LIVE, g_get_real_time());
    member->history = jt_history_new();
    member->open = open;
    member->heard_at = g_get_monotonic_time();
    member->watch = jt_watch_new(target, fleet->settings, standing_demand(fleet, open), fleet->wake);
    g_ptr_array_add(fleet->members, member);
}

static void free_member(void *data)
{
    JtMember *member = data;
    jt_watch_free(member->watch);
    jt_snapshot_unref(member->snapshot);
    jt_history_free(member->history);
    g_free(member);
}

JtFleet *jt_fleet_new(const JtSettings *settings, GPtrArray *targets)
{
    JtFleet *fleet = g_new0(JtFleet, 1);
    fleet->settings = settings;
    fleet->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    fleet->members = g_ptr_array_new_with_free_func(free_member);
    fleet->scanner = targets ? NULL : jt_scanner_new(settings, fleet->wake);
    while (targets && targets->len)
        add_member(fleet, g_ptr_array_steal_index(targets, 0), true);
    jt_fleet_update(fleet, NULL);
    return fleet;
}

void jt_fleet_free(JtFleet *fleet)
{
    for (guint i = 0; i < fleet->members->len; i++)
        jt_watch_stop(((JtMember *)fleet->members->pdata[i])->watch);
    g_clear_pointer(&fleet->scanner, jt_scanner_free);
    g_ptr_array_unref(fleet->members);
    g_clear_pointer(&fleet->overview, jt_table_unref);
    close(fleet->wake);
    g_free(fleet);
}

static void add_overview_row(JtTable *overview, const JtSnapshot *snapshot)
{
    const JtSchema *schema = overview->schema;
    const JtRow *row = jt_snapshot_first_row(snapshot, schema->id);
    if (row && snapshot->state != JT_TARGET_GONE) {
        jt_table_share(overview, row);
        return;
    }
    g_autoptr(JtRow) made = row ? jt_row_copy(row) : jt_row_new(schema, snapshot->identity.id);
    jt_row_set_text(made, schema->name, snapshot->identity.name);
    jt_row_set(made, jt_schema_find(schema, "pid"), snapshot->identity.pid ? (double)snapshot->identity.pid : NAN);
    jt_row_set_text(made, jt_schema_find(schema, "access"), snapshot->state == JT_TARGET_GONE ? "gone" : NULL);
    jt_table_share(overview, made);
}

void jt_fleet_update(JtFleet *fleet, const JtMember *kept)
{
    for (JtTarget *target = NULL; fleet->scanner && (target = jt_scanner_take(fleet->scanner));)
        add_member(fleet, target, false);
    g_clear_pointer(&fleet->overview, jt_table_unref);
    fleet->overview = jt_table_new(fleet->settings->plugins[0]->schema);
    gint64 now = g_get_monotonic_time();
    for (guint i = fleet->members->len; i-- > 0;) {
        JtMember *member = fleet->members->pdata[i];
        JtSnapshot *snapshot = jt_watch_take_snapshot(member->watch);
        if (snapshot) {
            jt_snapshot_unref(member->snapshot);
            member->snapshot = snapshot;
            member->heard_at = now;
            jt_history_add(member->history, snapshot);
        }
        if (member->snapshot->state == JT_TARGET_GONE && !member->open && member != kept &&
            now - member->heard_at > GONE_SHOWN_US)
            g_ptr_array_remove_index(fleet->members, i);
        else
            add_overview_row(fleet->overview, member->snapshot);
    }
    if (fleet->members->len == 0)
        fleet->overview->reason =
            g_strdup(fleet->scanner && jt_scanner_has_scanned(fleet->scanner)
                         ? "nothing to watch is running on this host; `jittop demo` starts something"
                         : "looking for targets");
}

void jt_fleet_demand(JtFleet *fleet, const JtMember *shown, guint32 panes, bool detail)
{
    const JtDemand standing[] = {standing_demand(fleet, false), standing_demand(fleet, true)};
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtMember *member = fleet->members->pdata[i];
        JtDemand demand = standing[member->open];
        if (member == shown && member->open) {
            demand.panes |= panes;
            demand.detail = detail;
        }
        jt_watch_set_demand(member->watch, demand);
    }
}

JtMember *jt_fleet_find(const JtFleet *fleet, const char *id)
{
    for (guint i = 0; i < fleet->members->len; i++)
        if (g_str_equal(((JtMember *)fleet->members->pdata[i])->snapshot->identity.id, id))
            return fleet->members->pdata[i];
    return NULL;
}
