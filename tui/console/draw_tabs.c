#include "tui/console/draw_tabs.h"

#include "core/model/text.h"
#include "tui/console/spots.h"
#include "tui/console/tabs.h"

#define MORE " more"

const char *jt_tab_label(const JtPlugin *plugin)
{
    return plugin->tab.label ? plugin->tab.label : plugin->schema->id;
}

/* It is as wide when it is shown as when it is not, so that the others hold still. */
static void draw_tab(const JtFocus *focus, const JtKeys *keys, int pane, JtPen *pen, GArray *spots)
{
    JtFigure key = jt_keys_first(keys, JT_DO_PANE + pane);
    const char *gap = *key.text ? " " : "";
    const char *label = jt_tab_label(focus->settings->plugins[pane]);
    int from = pen->x;
    if (pane == jt_focus_pane(focus)) {
        jt_pen_printf(pen, JT_STYLE_SELECTED, "[%s%s%s]", key.text, gap, label);
    } else if (jt_focus_shows(focus, pane)) {
        jt_pen_printf(pen, JT_STYLE_STRONG, "(%s%s%s)", key.text, gap, label);
    } else {
        jt_pen_printf(pen, JT_STYLE_ACCENT, " %s", key.text);
        jt_pen_printf(pen, JT_STYLE_PLAIN, "%s%s ", gap, label);
    }
    jt_spots_add(spots, pen, from, (JtSpot){.kind = JT_SPOT_ACTION, .action = JT_DO_PANE + pane});
}

static int width_of(const JtFocus *focus, const JtKeys *keys, int pane, const JtPen *pen)
{
    JtPen trial = {.canvas = pen->canvas};
    draw_tab(focus, keys, pane, &trial, NULL);
    return trial.x;
}

/* The panes that fit in `room` cells, one bit each. */
static guint32 choose_tabs(const JtFocus *focus, const JtKeys *keys, const JtPaneList *order, const JtPen *pen,
                           int room)
{
    guint32 chosen = 0;
    for (int half = 0; half < 2 && focus->shown[half] != JT_NO_PANE; half++) {
        chosen |= JT_PANE_BIT(focus->shown[half]);
        room -= width_of(focus, keys, focus->shown[half], pen);
    }
    for (int i = 0; i < order->count; i++) {
        int pane = order->at[i];
        if (jt_focus_shows(focus, pane) || !jt_tabs_has_tab(focus, pane))
            continue;
        room -= width_of(focus, keys, pane, pen);
        if (room < 0)
            break;
        chosen |= JT_PANE_BIT(pane);
    }
    return chosen;
}

static void draw_way_to_the_rest(const char *key, JtPen *pen, GArray *spots)
{
    int from = pen->x;
    jt_pen_printf(pen, JT_STYLE_ACCENT, " %s", key);
    if (jt_pen_room(pen) > (int)strlen(MORE))
        jt_pen_text(pen, JT_STYLE_PLAIN, MORE);
    jt_pen_text(pen, JT_STYLE_PLAIN, "…");
    jt_spots_add(spots, pen, from, (JtSpot){.kind = JT_SPOT_ACTION, .action = JT_DO_PANE_LIST});
}

void jt_draw_tabs(const JtFocus *focus, const JtKeys *keys, JtPen *pen, GArray *spots)
{
    JtFigure key = jt_keys_first(keys, JT_DO_PANE_LIST);
    int room = jt_pen_room(pen) - jt_text_width(key.text) - jt_text_width(" …");
    JtPaneList order = jt_tabs_order(focus);
    guint32 chosen = choose_tabs(focus, keys, &order, pen, room);
    for (int i = 0; i < order.count; i++)
        if (chosen & JT_PANE_BIT(order.at[i]))
            draw_tab(focus, keys, order.at[i], pen, spots);
    draw_way_to_the_rest(key.text, pen, spots);
}
