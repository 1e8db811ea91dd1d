#include "core/target/fleet_demand.h"

/* The console's recorder takes only what is collected anyway. */
static bool records_every_pane(const JtFleetPlan *plan)
{
    return plan->recorder && !plan->drawn;
}

JtDemand jt_closed_demand(const JtFleetPlan *plan)
{
    return (JtDemand){
        .panes = JT_PANE_BIT(0) | plan->watched,
        .replay = {.position = plan->position, .history = plan->drawn},
        .server = {.children = records_every_pane(plan)},
    };
}

/* Whether its rows are needed even while the pane is not shown. */
static bool is_always_read(const JtPlugin *plugin, const JtSettings *settings)
{
    g_autoptr(GArray) thresholds = jt_thresholds_list(settings->thresholds, plugin->schema);
    return thresholds->len || jt_plugin_is(plugin, JT_ALWAYS_SEEN);
}

JtDemand jt_open_demand(const JtFleetPlan *plan, const JtSettings *settings)
{
    JtDemand demand = jt_closed_demand(plan);
    demand.open = true;
    for (int i = 1; settings->plugins[i]; i++) {
        const JtPlugin *plugin = settings->plugins[i];
        guint32 pane = JT_PANE_BIT(i);
        if (is_always_read(plugin, settings)) {
            demand.panes |= pane;
        } else if (jt_plugin_is(plugin, JT_CONTINUOUS)) {
            demand.panes |= pane;
            if (!records_every_pane(plan))
                demand.unseen |= pane;
        } else if (records_every_pane(plan) && !jt_plugin_is(plugin, JT_ON_REQUEST)) {
            demand.panes |= pane;
            demand.slow |= pane;
        }
    }
    return demand;
}

static void add_wishes(JtDemand *demand, const JtMember *member)
{
    demand->halted |= member->halted;
    if (!member->open || !(member->wanted || member->detail))
        return;
    guint32 seen_anyway = demand->panes & ~demand->unseen;
    demand->server.focus_only |= member->wanted & ~seen_anyway;
    demand->panes |= member->wanted;
    demand->unseen &= ~member->wanted;
    demand->slow &= ~member->wanted;
    demand->detail |= member->detail;
    if (member->snapshot->identity.address)
        g_strlcpy(demand->server.focus, member->snapshot->identity.id, sizeof demand->server.focus);
}

void jt_send_demands(const GPtrArray *members, const JtFleetPlan *plan, const JtSettings *settings, guint32 shared)
{
    JtDemand closed = jt_closed_demand(plan);
    JtDemand open = jt_open_demand(plan, settings);
    open.panes |= shared;
    open.unseen &= ~shared;

    g_autoptr(GHashTable) by_watch = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < members->len; i++) {
        const JtMember *member = members->pdata[i];
        JtDemand *demand = g_hash_table_lookup(by_watch, member->watch);
        if (!demand) {
            /* A server was named, even if some of its targets were not. */
            bool is_open = member->open || member->snapshot->identity.address;
            demand = g_memdup2(is_open ? &open : &closed, sizeof *demand);
            g_hash_table_insert(by_watch, member->watch, demand);
        }
        add_wishes(demand, member);
    }

    GHashTableIter each;
    g_hash_table_iter_init(&each, by_watch);
    for (void *watch = NULL, *demand = NULL; g_hash_table_iter_next(&each, &watch, &demand);)
        jt_watch_set_demand(watch, *(const JtDemand *)demand);
}
