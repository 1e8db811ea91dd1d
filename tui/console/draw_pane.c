/* One pane: what is the matter with its data, its table, and a strip about the selected row. */
#include "tui/console/draw.h"
#include "tui/console/draw_table.h"

#include <string.h>

#define STRIP_LINES 2
#define STRIP_NEEDS_HEIGHT 12

static void draw_sentence(JtPen *pen, JtStyle style, const char *start, const char *text)
{
    g_autofree char *sentence = g_strconcat(start, text, NULL);
    sentence[0] = g_ascii_toupper(sentence[0]);
    pen->x = 1;
    jt_pen_paragraph(pen, style, sentence);
}

static void draw_absence(const JtConsole *console, JtPen *pen, const JtView *view)
{
    g_autofree char *closed =
        g_strdup_printf("Not attached yet: %s opens this target", jt_keys_first(console->keys, JT_DO_OPEN).text);
    pen->y += pen->box.height - pen->y > 4;
    if (!console->member && view != console->views)
        draw_sentence(pen, JT_STYLE_PLAIN, "", "no target is selected");
    else if (!view->table && console->member && !console->member->open)
        draw_sentence(pen, JT_STYLE_PLAIN, "", closed);
    else if (!view->table)
        draw_sentence(pen, JT_STYLE_DIM, "", "waiting for the target");
    else if (view->table->state == JT_PANE_UNAVAILABLE)
        draw_sentence(pen, view->table->failed ? JT_STYLE_BAD : JT_STYLE_WARNING, "Unavailable: ", view->table->reason);
    else if (view->table->rows->len)
        draw_sentence(pen, JT_STYLE_PLAIN, "", "no row passes the filter");
    else if (view->table->state == JT_PANE_OK)
        draw_sentence(pen, JT_STYLE_PLAIN, "", view->table->reason ? view->table->reason : "no rows");
    const JtPlugin *plugin = console->settings->plugins[view - console->views];
    if (view->table && view->table->state == JT_PANE_UNAVAILABLE && strstr(view->table->reason, "--exact") &&
        plugin->exact_label && console->member && console->member->snapshot->state == JT_TARGET_LIVE) {
        jt_pen_printf(pen, JT_STYLE_STRONG, " Here, %s does that, once you confirm.",
                      jt_keys_first(console->keys, JT_DO_EXACT).text);
    }
}

static void draw_status(const JtConsole *console, JtPen *pen, int pane, const GArray *thresholds)
{
    const JtPlugin *plugin = console->settings->plugins[pane];
    const JtView *view = &console->views[pane];
    JtScene scene = jt_console_scene(console, pane);
    if (view->table && view->table->state == JT_PANE_STALE)
        draw_sentence(pen, JT_STYLE_BAD, "Stale: ", view->table->reason);
    if (view->table && view->table->partial && pen->box.height >= 6)
        draw_sentence(pen, JT_STYLE_DIM, "", view->table->partial);
    if (plugin->draw_summary && view->rows->len && pen->box.height >= 6) {
        JtPen inset = {pen->canvas, {pen->box.x + 1, pen->box.y, pen->box.width - 1, pen->box.height}, 0, pen->y};
        plugin->draw_summary(&inset, &scene);
        pen->y = inset.y;
    }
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

static void draw_strip(const JtConsole *console, const JtPen *pane_pen, int pane)
{
    const JtPlugin *plugin = console->settings->plugins[pane];
    JtScene scene = jt_console_scene(console, pane);
    JtRect box = pane_pen->box;
    JtPen pen = jt_pen(pane_pen->canvas, (JtRect){box.x, box.y + box.height - STRIP_LINES, box.width, 1});
    jt_draw_rule(&pen, jt_row_name(scene.row));
    pen = jt_pen(pen.canvas, (JtRect){box.x + 2, pen.box.y + 1, box.width - 2, STRIP_LINES - 1});
    if (plugin->draw_detail)
        plugin->draw_detail(&pen, &scene);
}

static void note_spots(JtConsole *console, JtPen pen, const JtColumns *columns, int half, int rows)
{
    for (const JtPlacement *place = columns->at; place < columns->at + columns->count; place++) {
        pen.x = place->x + place->width + place->bar_width + 1;
        jt_draw_spot(console, &pen, place->x - 1,
                     (JtSpot){.kind = JT_SPOT_HEADING, .half = half, .value = place->column});
    }
    pen.y++;
    pen.x = pen.box.width;
    jt_draw_spot(console, &pen, 0, (JtSpot){.box.height = rows, .kind = JT_SPOT_ROWS, .half = half});
}

void jt_draw_pane(JtConsole *console, JtPen *pen, int half)
{
    int pane = console->shown[half];
    JtView *view = &console->views[pane];
    g_autoptr(GArray) thresholds = jt_thresholds_list(console->settings->thresholds, view->schema);
    if (half)
        jt_draw_rule(pen, view->schema->id);
    draw_status(console, pen, pane, thresholds);
    if (view->rows->len == 0) {
        draw_absence(console, pen, view);
        return;
    }
    bool strip = pen->box.height >= STRIP_NEEDS_HEIGHT &&
                 (console->settings->plugins[pane]->draw_detail || jt_schema_names_methods(view->schema));
    int bottom = pen->box.height - (strip ? STRIP_LINES : 0);
    pen->y = MIN(pen->y, bottom - 2); /* one row matters more than the heading and the notes */
    int rows = bottom - pen->y - 1;
    jt_view_fit(view, rows);
    if (half == console->half)
        console->page_rows = rows;
    JtTableLook look = {
        .schema = view->schema,
        .rows = view->rows,
        .first = view->scroll,
        .count = rows,
        .selected = view->selected,
        .sort = view->sort,
        .reverse = view->reverse,
        .focused = half == console->half,
        .stale = view->table->state == JT_PANE_STALE,
        .thresholds = thresholds,
    };
    JtPen top = *pen;
    for (JtPen over = top; over.y < top.y + 2; jt_pen_newline(&over))
        jt_pen_repeat(&over, JT_STYLE_PLAIN, " ", over.box.width);
    JtColumns columns = jt_draw_table(pen, &look);
    note_spots(console, top, &columns, half, MIN(rows, (int)view->rows->len));
    if (strip)
        draw_strip(console, pen, pane);
}
