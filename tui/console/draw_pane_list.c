#include "tui/console/draw_pane_list.h"

#include "tui/console/draw_rule.h"
#include "tui/console/draw_tabs.h"
#include "tui/console/draw_text.h"
#include "tui/console/key_names.h"
#include "tui/console/pane_list.h"
#include "tui/console/spots.h"

#define LABEL_WIDTH 13
#define NEED_INDENT 17
#define NARROW_NEED_INDENT 4
#define INDENT_NEEDS_WIDTH 60

/* The lines of the selected entry. */
typedef struct {
    int top, bottom;
} Span;

static void draw_need(const JtFocus *focus, const JtKeys *keys, int pane, JtPen *pen)
{
    g_autofree char *need = jt_name_keys_in_pane(keys, focus, JT_NO_PANE, jt_tabs_need(focus, pane));
    if (!need)
        return;
    pen->x = pen->box.width >= INDENT_NEEDS_WIDTH ? NEED_INDENT : NARROW_NEED_INDENT;
    if (pane == focus->listed_pane)
        jt_pen_paragraph(pen, JT_STYLE_WARNING, need);
    else
        jt_draw_cut_paragraph(pen, JT_STYLE_DIM, need, 1);
}

static void draw_entry(const JtFocus *focus, const JtKeys *keys, int pane, JtPen *pen, GArray *spots)
{
    const JtPlugin *plugin = focus->settings->plugins[pane];
    bool selected = pane == focus->listed_pane;
    jt_pen_printf(pen, JT_STYLE_ACCENT, "%s %-1s ", selected ? ">" : " ", jt_keys_first(keys, JT_DO_PANE + pane).text);
    jt_pen_field(pen, JT_STYLE_STRONG, jt_tab_label(plugin), LABEL_WIDTH, JT_LEFT);
    jt_pen_field(pen, JT_STYLE_PLAIN, plugin->schema->help, jt_pen_room(pen), JT_LEFT);
    if (selected)
        jt_pen_restyle_line(pen, JT_STYLE_SELECTED);
    jt_spots_add(spots, pen, 0, (JtSpot){.kind = JT_SPOT_ACTION, .action = JT_DO_PANE + pane});
    jt_pen_newline(pen);
    draw_need(focus, keys, pane, pen);
}

static Span draw_entries(const JtFocus *focus, const JtKeys *keys, JtPen *pen, GArray *spots)
{
    JtPaneList list = jt_pane_list(focus);
    Span selected = {0};
    bool past_the_fillable = false;
    for (int i = 0; i < list.count; i++) {
        int top = pen->y;
        if (!past_the_fillable && jt_tabs_need(focus, list.at[i])) {
            past_the_fillable = true;
            jt_draw_rule(pen, "This target cannot fill");
        }
        draw_entry(focus, keys, list.at[i], pen, spots);
        if (list.at[i] == focus->listed_pane)
            selected = (Span){.top = top, .bottom = pen->y};
    }
    return selected;
}

int jt_draw_pane_list(const JtFocus *focus, const JtKeys *keys, int scroll, JtPen *pen, GArray *spots)
{
    JtPen trial = jt_trial_pen(pen);
    Span selected = draw_entries(focus, keys, &trial, NULL);
    scroll = MAX(scroll, selected.bottom + 1 - pen->box.height); /* the last line may have the sign for more */
    scroll = MIN(scroll, trial.y - pen->box.height);
    scroll = MAX(0, MIN(scroll, selected.top));
    pen->y = -scroll;
    draw_entries(focus, keys, pen, spots);
    return scroll;
}
