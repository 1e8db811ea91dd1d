/* The tabs of the panes. */
#include "core/model/text.h"
#include "tui/console/draw.h"

#include <string.h>

typedef struct {
    int longest; /* of a label, except those of the panes that are shown */
    bool roomy;
    int lines; /* that it may take */
} Fit;

/* A pane that the target is known to lack is dim. */
static bool is_lacking(const JtConsole *console, const JtPlugin *plugin)
{
    const JtTable *pane = console->member && plugin->continuous && !plugin->fleet_wide && !plugin->describe_threshold
                              ? jt_snapshot_pane(console->member->snapshot, plugin->schema->id)
                              : NULL;
    return pane && pane->state == JT_PANE_UNAVAILABLE && !pane->failed;
}

static void draw_tab(JtConsole *console, JtPen *pen, int pane, Fit fit)
{
    const JtPlugin *plugin = console->settings->plugins[pane];
    const char *label = plugin->tab ? plugin->tab : plugin->schema->id;
    bool shown = pane == console->shown[0] || pane == console->shown[1];
    bool current = pane == console->shown[console->half];
    JtFigure key = jt_keys_first(console->keys, JT_DO_PANE + pane);
    if (!shown && plugin->on_request)
        return;
    g_autofree char *text = g_strdup_printf("%s%.*s", *key.text && (shown || fit.longest) ? " " : "",
                                            shown ? G_MAXINT : fit.longest, label);
    if (pen->x && jt_text_width(key.text) + jt_text_width(text) + 1 + shown > jt_pen_room(pen))
        jt_pen_newline(pen);
    int from = pen->x;
    if (shown) {
        jt_pen_printf(pen, current ? JT_STYLE_SELECTED : JT_STYLE_STRONG, "%c%s%s%c", current ? '[' : '(', key.text,
                      text, current ? ']' : ')');
    } else {
        jt_pen_printf(pen, JT_STYLE_ACCENT, " %s", key.text);
        jt_pen_printf(pen, is_lacking(console, plugin) ? JT_STYLE_DIM : JT_STYLE_PLAIN, "%s%s", text,
                      fit.roomy ? " " : "");
    }
    jt_draw_spot(console, pen, from, (JtSpot){.kind = JT_SPOT_ACTION, .value = JT_DO_PANE + pane});
}

static int draw_all(JtConsole *console, JtPen *pen, Fit fit)
{
    for (int i = 0; i < console->pane_count; i++)
        draw_tab(console, pen, i, fit);
    return pen->y + 1;
}

int jt_draw_tabs(JtConsole *console, JtPen *pen, int most_lines)
{
    static const Fit fits[] = {{32, true, 1}, {32, false, 1}, {32, true, 2}, {32, false, 2}, {9, false, 2},
                               {7, false, 2}, {5, false, 2},  {4, false, 2}, {3, false, 2},  {0, false, 2}};
    size_t fit = 0;
    while (fit + 1 < G_N_ELEMENTS(fits) && draw_all(console, &(JtPen){pen->canvas, {.width = pen->box.width}},
                                                    fits[fit]) > MIN(most_lines, fits[fit].lines))
        fit++;
    int lines = draw_all(console, pen, fits[fit]);
    return MIN(lines, most_lines);
}
