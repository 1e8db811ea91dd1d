#include "tui/console/draw_pane.h"

#include "tui/console/draw_census.h"
#include "tui/console/draw_overview.h"
#include "tui/console/draw_rule.h"
#include "tui/console/draw_table.h"
#include "tui/console/key_names.h"
#include "tui/console/spots.h"

#include <string.h>

#define STRIP_LINES 2
#define STRIP_VERDICT_LINES 2
#define STRIP_NEEDS_HEIGHT 12
#define NOTES_NEED_HEIGHT 6
#define MARGIN_NEEDS_LINES 5
/* The heading and one row. */
#define LEAST_TABLE_LINES 2

/* It begins with a capital, unless it begins with a key. */
static void draw_sentence(JtPen *pen, JtStyle style, const char *start, const char *text)
{
    g_autofree char *sentence = g_strconcat(start, text, NULL);
    if (sentence[0] && (sentence[1] != ' ' || sentence[0] == 'a'))
        sentence[0] = g_ascii_toupper(sentence[0]);
    pen->x = 1;
    jt_pen_paragraph(pen, style, sentence);
}

static void draw_unavailable(const JtFocus *focus, const JtKeys *keys, int pane, JtPen *pen)
{
    const JtTable *table = focus->views[pane].table;
    const JtPlugin *plugin = focus->settings->plugins[pane];
    g_autofree char *reason = jt_name_keys_in_pane(keys, focus, pane, table->reason);
    bool names_a_key = g_strcmp0(reason, table->reason) != 0;
    draw_sentence(pen, table->failed ? JT_STYLE_BAD : JT_STYLE_WARNING, "Unavailable: ", reason);
    if (table->switched_off && !names_a_key && plugin->exact.label && jt_focus_target_is(focus, JT_TARGET_LIVE)) {
        JtFigure key = jt_keys_first(keys, JT_DO_EXACT);
        jt_pen_printf(pen, JT_STYLE_STRONG, " Here, %s does that, once you confirm.", key.text);
    }
}

/* Says why there are no rows. */
static void draw_absence(const JtFocus *focus, const JtKeys *keys, int pane, JtPen *pen)
{
    const JtTable *table = focus->views[pane].table;
    if (pen->box.height - pen->y >= MARGIN_NEEDS_LINES)
        pen->y++;
    if (!focus->member && pane != JT_LIST_PANE) {
        draw_sentence(pen, JT_STYLE_PLAIN, "", "no target is selected");
    } else if ((!table || pane == focus->overview) && focus->member && !focus->member->open) {
        g_autofree char *way_out = g_strdup_printf("%s opens this target", jt_keys_first(keys, JT_DO_OPEN).text);
        bool is_listed = jt_snapshot_is_only_listed(focus->member->snapshot);
        draw_sentence(pen, JT_STYLE_PLAIN, is_listed ? "Not opened yet: " : "Not attached yet: ", way_out);
    } else if (!table) {
        draw_sentence(pen, JT_STYLE_DIM, "", "waiting for the target");
    } else if (table->state == JT_PANE_UNAVAILABLE) {
        draw_unavailable(focus, keys, pane, pen);
    } else if (table->rows->len) {
        draw_sentence(pen, JT_STYLE_PLAIN, "", "no row passes the filter");
    } else if (table->state == JT_PANE_OK) {
        g_autofree char *reason = jt_name_keys_in_pane(keys, focus, pane, table->reason);
        draw_sentence(pen, JT_STYLE_PLAIN, "", reason ? reason : "no rows");
    }
}

static void draw_notes(const JtFocus *focus, const JtKeys *keys, int pane, JtPen *pen)
{
    const JtPlugin *plugin = focus->settings->plugins[pane];
    const JtView *view = &focus->views[pane];
    if (!view->table)
        return;
    g_autofree char *reason = jt_name_keys_in_pane(keys, focus, pane, view->table->reason);
    g_autofree char *caveat = jt_name_keys_in_pane(keys, focus, pane, view->table->partial);
    if (view->table->state == JT_PANE_STALE)
        draw_sentence(pen, JT_STYLE_BAD, "Stale: ", reason);
    if (pen->box.height < NOTES_NEED_HEIGHT)
        return;
    if (pane == JT_LIST_PANE)
        jt_draw_census(&focus->fleet->census, pen);
    if (caveat)
        draw_sentence(pen, JT_STYLE_DIM, "", caveat);
    if (plugin->draw.summary && view->rows->len) {
        JtScene scene = jt_focus_scene(focus, pane);
        JtPen inset = {.canvas = pen->canvas, .box = pen->box, .y = pen->y};
        inset.box.x++;
        inset.box.width--;
        plugin->draw.summary(&inset, &scene);
        pen->y = inset.y;
    }
}

/* The overview is made from the other panes, so it can be in order while its target is out of reach. */
static void draw_trouble_of_overview(const JtFocus *focus, const JtKeys *keys, JtPen *pen)
{
    const JtSnapshot *snapshot = focus->member->snapshot;
    const JtTable *own = focus->views[focus->overview].table;
    const JtTable *described = jt_snapshot_pane(snapshot, focus->views[JT_LIST_PANE].schema);
    if (own && own->state == JT_PANE_UNAVAILABLE)
        draw_unavailable(focus, keys, focus->overview, pen);
    if ((own && own->state != JT_PANE_OK) || snapshot->state == JT_TARGET_GONE)
        return;
    if (!described || !described->failed || !described->reason)
        return;
    if (!snapshot->summary || !strstr(snapshot->summary, described->reason))
        draw_sentence(pen, JT_STYLE_BAD, "Stale: ", described->reason);
}

static void draw_filter_and_thresholds(const JtView *view, const GArray *thresholds, JtPen *pen)
{
    if (view->filter_text)
        jt_pen_printf(pen, JT_STYLE_ACCENT, " filter %s: %u of %u rows ", view->filter_text, view->rows->len,
                      jt_table_length(view->table));
    for (guint i = 0; i < thresholds->len; i++) {
        const JtThreshold *threshold = &g_array_index(thresholds, JtThreshold, i);
        jt_pen_printf(pen, JT_STYLE_ACCENT, " threshold %s%s ", view->schema->columns[threshold->column].id,
                      jt_threshold_format(threshold).text);
    }
    if (pen->x)
        jt_pen_newline(pen);
}

/* What the strip says under its title. The list of targets also has the selected one's verdict there. */
static void draw_about_row(const JtFocus *focus, const JtKeys *keys, int pane, JtPen *pen)
{
    const JtPlugin *plugin = focus->settings->plugins[pane];
    JtScene scene = jt_focus_scene(focus, pane);
    if (pane == JT_LIST_PANE && scene.snapshot)
        jt_draw_verdict(scene.snapshot, keys, STRIP_VERDICT_LINES, pen);
    if (plugin->draw.detail)
        plugin->draw.detail(pen, &scene);
}

/* 0 if the pane has no strip. */
static int strip_lines(const JtFocus *focus, int pane, JtRect box)
{
    const JtPlugin *plugin = focus->settings->plugins[pane];
    if (box.height < STRIP_NEEDS_HEIGHT || !(plugin->draw.detail || jt_schema_names_methods(plugin->schema)))
        return 0;
    const JtSnapshot *snapshot = jt_focus_snapshot(focus);
    bool has_verdict = pane == JT_LIST_PANE && snapshot && snapshot->summary;
    return STRIP_LINES + (has_verdict ? STRIP_VERDICT_LINES : 0);
}

/* In the last lines of the pen's box. */
static void draw_strip(const JtFocus *focus, const JtKeys *keys, int pane, int lines, const JtPen *pen)
{
    JtRect box = pen->box;
    int top = box.y + box.height - lines;
    JtPen rule = jt_pen(pen->canvas, (JtRect){box.x, top, box.width, 1});
    jt_draw_rule(&rule, jt_row_name(jt_view_row(&focus->views[pane])));
    JtPen detail = jt_pen(pen->canvas, (JtRect){box.x + 2, top + 1, box.width - 2, lines - 1});
    draw_about_row(focus, keys, pane, &detail);
}

static void erase_lines(JtPen pen, int count)
{
    for (int i = 0; i < count; i++) {
        jt_pen_repeat(&pen, JT_STYLE_PLAIN, " ", pen.box.width);
        jt_pen_newline(&pen);
    }
}

/* The pen is on the table's heading. */
static void add_spots(GArray *spots, JtPen pen, const JtColumns *columns, int half, int rows)
{
    for (int i = 0; i < columns->count; i++) {
        const JtPlacement *place = &columns->at[i];
        pen.x = place->x + place->width + place->bar_width + 1;
        jt_spots_add(spots, &pen, place->x - 1,
                     (JtSpot){.kind = JT_SPOT_HEADING, .half = half, .column = place->column});
    }
    pen.y++;
    pen.x = pen.box.width;
    jt_spots_add(spots, &pen, 0, (JtSpot){.box.height = rows, .kind = JT_SPOT_ROWS, .half = half});
}

JtRowWindow jt_draw_pane(const JtFocus *focus, const JtKeys *keys, int half, JtPen *pen, GArray *spots)
{
    int pane = focus->shown[half];
    const JtView *view = &focus->views[pane];
    g_autoptr(GArray) thresholds = jt_thresholds_list(focus->settings->thresholds, view->schema);
    if (half > 0)
        jt_draw_rule(pen, view->schema->id);
    draw_notes(focus, keys, pane, pen);
    if (pane == focus->overview && jt_focus_has_overview(focus)) {
        draw_trouble_of_overview(focus, keys, pen);
        return jt_draw_overview(focus, keys, half, pen, spots);
    }
    draw_filter_and_thresholds(view, thresholds, pen);
    if (view->rows->len == 0 || pane == focus->overview) {
        draw_absence(focus, keys, pane, pen);
        return (JtRowWindow){.first = view->scroll};
    }
    int strip = strip_lines(focus, pane, pen->box);
    int bottom = pen->box.height - strip;
    pen->y = MIN(pen->y, bottom - LEAST_TABLE_LINES); /* one row matters more than the heading and the notes */
    erase_lines(*pen, LEAST_TABLE_LINES);
    int rows = bottom - pen->y - 1;
    JtTableLook look = {
        .schema = view->schema,
        .rows = view->rows,
        .first = jt_view_scroll_to_fit(view, rows),
        .count = rows,
        .selected = view->selected,
        .sort = view->sort,
        .reverse = view->reverse,
        .focused = half == focus->half,
        .stale = view->table->state == JT_PANE_STALE,
        .of_fleet = pane == JT_LIST_PANE && focus->fleet->census.total > 0,
        .thresholds = thresholds,
    };
    JtPen heading = *pen;
    JtColumns columns = jt_draw_table(pen, &look);
    add_spots(spots, heading, &columns, half, MIN(rows, (int)view->rows->len));
    if (strip)
        draw_strip(focus, keys, pane, strip, pen);
    return (JtRowWindow){.first = look.first, .count = look.count};
}
