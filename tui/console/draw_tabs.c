#include "tui/console/draw_tabs.h"

#include "core/model/text.h"
#include "tui/console/spots.h"

typedef struct {
    int longest; /* of a label, except those of the panes that are shown */
    bool roomy;
    int lines; /* that it may take */
} Fit;

/* The first that fits is taken, or else the last. */
static const Fit fits[] = {
    {.longest = 32, .lines = 1, .roomy = true},
    {.longest = 32, .lines = 1},
    {.longest = 32, .lines = 2, .roomy = true},
    {.longest = 32, .lines = 2},
    {.longest = 9, .lines = 2},
    {.longest = 7, .lines = 2},
    {.longest = 5, .lines = 2},
    {.longest = 4, .lines = 2},
    {.longest = 3, .lines = 2},
    {.longest = 0, .lines = 2},
};

/* Whether the selected target is known to lack the pane. */
static bool is_lacking(const JtFocus *focus, const JtPlugin *plugin)
{
    if (!jt_plugin_is(plugin, JT_CONTINUOUS) || jt_plugin_is(plugin, JT_FLEET_WIDE) ||
        plugin->editing.describe_threshold)
        return false;
    const JtTable *pane = jt_snapshot_pane(jt_focus_snapshot(focus), plugin->schema);
    return pane && pane->state == JT_PANE_UNAVAILABLE && !pane->failed;
}

/* What follows the key. */
static char *label_of(const JtPlugin *plugin, const char *key, int longest)
{
    const char *name = plugin->tab.label ? plugin->tab.label : plugin->schema->id;
    const char *gap = *key && longest > 0 ? " " : "";
    return g_strdup_printf("%s%.*s", gap, longest, name);
}

static void draw_tab(const JtFocus *focus, const JtKeys *keys, int pane, Fit fit, JtPen *pen, GArray *spots)
{
    const JtPlugin *plugin = focus->settings->plugins[pane];
    bool shown = jt_focus_shows(focus, pane);
    if (!shown && jt_plugin_is(plugin, JT_ON_REQUEST))
        return;
    JtFigure key = jt_keys_first(keys, JT_DO_PANE + pane);
    g_autofree char *label = label_of(plugin, key.text, shown ? G_MAXINT : fit.longest);
    int margins = shown ? 2 : 1;
    if (pen->x && jt_text_width(key.text) + jt_text_width(label) + margins > jt_pen_room(pen))
        jt_pen_newline(pen);
    int from = pen->x;
    if (pane == jt_focus_pane(focus)) {
        jt_pen_printf(pen, JT_STYLE_SELECTED, "[%s%s]", key.text, label);
    } else if (shown) {
        jt_pen_printf(pen, JT_STYLE_STRONG, "(%s%s)", key.text, label);
    } else {
        JtStyle style = is_lacking(focus, plugin) ? JT_STYLE_DIM : JT_STYLE_PLAIN;
        jt_pen_printf(pen, JT_STYLE_ACCENT, " %s", key.text);
        jt_pen_text(pen, style, label);
        if (fit.roomy)
            jt_pen_text(pen, style, " ");
    }
    jt_spots_add(spots, pen, from, (JtSpot){.kind = JT_SPOT_ACTION, .action = JT_DO_PANE + pane});
}

/* Returns the lines that they take. */
static int draw_all(const JtFocus *focus, const JtKeys *keys, Fit fit, JtPen *pen, GArray *spots)
{
    for (int pane = 0; pane < focus->pane_count; pane++)
        draw_tab(focus, keys, pane, fit, pen, spots);
    return pen->y + 1;
}

static Fit choose_fit(const JtFocus *focus, const JtKeys *keys, int most_lines, const JtPen *pen)
{
    size_t last = G_N_ELEMENTS(fits) - 1;
    for (size_t i = 0; i < last; i++) {
        JtPen trial = {.canvas = pen->canvas, .box.width = pen->box.width};
        int lines = draw_all(focus, keys, fits[i], &trial, NULL);
        if (lines <= most_lines && lines <= fits[i].lines)
            return fits[i];
    }
    return fits[last];
}

int jt_draw_tabs(const JtFocus *focus, const JtKeys *keys, int most_lines, JtPen *pen, GArray *spots)
{
    Fit fit = choose_fit(focus, keys, most_lines, pen);
    int lines = draw_all(focus, keys, fit, pen, spots);
    return MIN(lines, most_lines);
}
