#include "tui/console/draw_overview.h"

#include "tui/console/draw_findings.h"
#include "tui/console/draw_glances.h"
#include "tui/console/draw_rule.h"
#include "tui/console/draw_text.h"
#include "tui/console/key_names.h"

typedef struct {
    int verdict, gauges, heading;
} Lines;

void jt_draw_verdict(const JtSnapshot *snapshot, const JtKeys *keys, int most_lines, JtPen *pen)
{
    g_autofree char *summary = jt_name_keys(keys, snapshot, snapshot->summary);
    JtStyle style = JT_STYLE_STRONG;
    if (snapshot->diagnosis != JT_UNDIAGNOSED)
        style = jt_diagnosis_words[snapshot->diagnosis - JT_DIAGNOSIS_AT_FAULT].style;
    if (summary)
        jt_draw_cut_paragraph(pen, style, summary, most_lines);
}

static void draw_gauges(const JtFocus *focus, JtPen *pen)
{
    JtScene scene = jt_focus_scene(focus, focus->overview);
    focus->settings->plugins[focus->overview]->draw.overview->gauges(pen, &scene);
}

static int take(int *room, int wanted)
{
    int lines = MAX(0, MIN(wanted, *room));
    *room -= lines;
    return lines;
}

/* On a short screen the selected finding's advice comes first, then the verdict, its evidence, and the gauges. */
static Lines share_out(const JtFocus *focus, const JtKeys *keys, const JtPen *pen)
{
    const JtView *view = &focus->views[focus->overview];
    JtPen inset = jt_inner_pen(pen, 1, 0);
    JtPen verdict = jt_trial_pen(&inset);
    JtPen gauges = jt_trial_pen(&inset);
    jt_draw_verdict(focus->member->snapshot, keys, pen->box.height, &verdict);
    draw_gauges(focus, &gauges);
    JtFindingLines selected = {0};
    if (view->rows->len)
        selected = jt_measure_selected_finding(focus, keys, pen);

    int room = pen->box.height - pen->y;
    Lines lines = {0};
    take(&room, selected.least);
    lines.verdict = take(&room, verdict.y);
    take(&room, selected.whole - selected.least);
    lines.heading = take(&room, view->rows->len || view->filter_text ? 1 : 0);
    lines.gauges = take(&room, gauges.y);
    return lines;
}

static void draw_heading(const JtView *view, JtPen *pen)
{
    g_autoptr(GString) label = g_string_new("Findings");
    if (view->filter_text)
        g_string_append_printf(label, ", filter %s: %u of %u", view->filter_text, view->rows->len,
                               jt_table_length(view->table));
    else if (view->rows->len > 1)
        g_string_append_printf(label, ": %u", view->rows->len);
    if (view->sort != JT_UNSORTED)
        g_string_append_printf(label, ", by %s%s", view->schema->columns[view->sort].id,
                               view->reverse ? ", inverted" : "");
    jt_draw_rule(pen, label->str);
}

JtRowWindow jt_draw_overview(const JtFocus *focus, const JtKeys *keys, int half, JtPen *pen, GArray *spots)
{
    const JtView *view = &focus->views[focus->overview];
    Lines lines = share_out(focus, keys, pen);
    JtPen verdict = jt_inner_pen(pen, 1, lines.verdict);
    jt_draw_verdict(focus->member->snapshot, keys, lines.verdict, &verdict);
    pen->y += lines.verdict;
    JtPen gauges = jt_inner_pen(pen, 1, lines.gauges);
    draw_gauges(focus, &gauges);
    pen->y += lines.gauges;
    if (lines.heading)
        draw_heading(view, pen);
    JtRowWindow window = {.first = view->scroll};
    if (view->rows->len)
        window = jt_draw_findings(focus, keys, half, pen, spots);
    jt_draw_glances(focus, keys, pen, spots);
    return window;
}
