#include "tui/console/pane_list.h"

static bool is_listed(const JtFocus *focus, int pane)
{
    const JtPlugin *plugin = focus->settings->plugins[pane];
    return plugin->tab.key || !jt_plugin_is(plugin, JT_ON_REQUEST) || jt_focus_shows(focus, pane);
}

JtPaneList jt_pane_list(const JtFocus *focus)
{
    JtPaneList order = jt_tabs_order(focus);
    JtPaneList list = {0};
    for (int i = 0; i < order.count; i++)
        if (is_listed(focus, order.at[i]) && !jt_tabs_need(focus, order.at[i]))
            list.at[list.count++] = order.at[i];
    for (int i = 0; i < order.count; i++)
        if (is_listed(focus, order.at[i]) && jt_tabs_need(focus, order.at[i]))
            list.at[list.count++] = order.at[i];
    return list;
}

void jt_pane_list_move(JtFocus *focus, int rows)
{
    JtPaneList list = jt_pane_list(focus);
    int place = 0;
    while (place < list.count - 1 && list.at[place] != focus->listed_pane)
        place++;
    focus->listed_pane = list.at[MAX(0, MIN(place + rows, list.count - 1))];
}
