#include "tui/console/draw_alert_history.h"

#include "tui/console/draw_alerts.h"
#include "tui/console/draw_census.h"
#include "tui/console/draw_rule.h"

#define MOST_JVMS_IN_HISTORY 100

static void draw_history_entry(const JtAlert *alert, const char *message, JtPen *pen)
{
    JtFigure since = jt_format_clock(alert->since);
    if (alert->until) {
        JtFigure until = jt_format_clock(alert->until);
        jt_pen_printf(pen, JT_STYLE_DIM, "   %s %s, resolved at %s", since.text, alert->rule, until.text);
    } else {
        jt_pen_printf(pen, jt_alert_style(alert), " ! %s %s, firing", since.text, alert->rule);
    }
    jt_pen_newline(pen);
    pen->x = 3;
    jt_pen_paragraph(pen, JT_STYLE_PLAIN, message);
}

/* This page selects no row for a key to act on. */
static void draw_where_keys_work(const JtFocus *focus, const JtKeys *keys, JtPen *pen)
{
    JtFigure key = jt_keys_first(keys, JT_DO_PANE + focus->overview);
    if (!*key.text)
        return;
    g_autofree char *text = g_strdup_printf("To use those keys, select the finding in the overview (%s).", key.text);
    pen->x = 1;
    jt_pen_paragraph(pen, JT_STYLE_DIM, text);
}

static void draw_history_of(const JtFocus *focus, const JtKeys *keys, const JtMember *member, JtPen *pen)
{
    const JtSnapshot *snapshot = member->snapshot;
    if (snapshot->alerts->len == 0)
        return;
    g_autofree char *who = jt_snapshot_describe(snapshot);
    g_autofree char *title = g_strconcat("Alerts of ", who, NULL);
    g_autoptr(GPtrArray) alerts = g_ptr_array_new();
    g_ptr_array_extend(alerts, snapshot->alerts, NULL, NULL);
    g_ptr_array_sort(alerts, jt_alerts_latest_first);
    jt_draw_rule(pen, title);
    bool names_keys = false;
    for (guint i = 0; i < alerts->len; i++) {
        const JtAlert *alert = alerts->pdata[i];
        g_autofree char *message = jt_word_alert_text(focus, keys, member, alert->message);
        names_keys |= !g_str_equal(message, alert->message);
        draw_history_entry(alert, message, pen);
    }
    if (names_keys)
        draw_where_keys_work(focus, keys, pen);
}

/* The other JVMs of a Prometheus, as the list has sorted and filtered them. */
static void draw_history_of_fleet(const JtFocus *focus, const JtKeys *keys, JtPen *pen)
{
    const JtView *list = &focus->views[JT_LIST_PANE];
    int count = 0;
    for (guint i = 0; i < list->rows->len; i++) {
        const JtRow *row = list->rows->pdata[i];
        const JtMember *member = jt_fleet_find(focus->fleet, row->key);
        if (!member || member == focus->member || !member->snapshot->alerts->len)
            continue;
        if (jt_snapshot_is_from_prometheus(member->snapshot) && ++count <= MOST_JVMS_IN_HISTORY)
            draw_history_of(focus, keys, member, pen);
    }
    if (count <= MOST_JVMS_IN_HISTORY)
        return;
    g_autofree char *rest =
        g_strdup_printf("And %d more with alerts. This page follows the order and the filter of the list.",
                        count - MOST_JVMS_IN_HISTORY);
    pen->x = 1;
    jt_pen_paragraph(pen, JT_STYLE_STRONG, rest);
}

/* The count of a Prometheus's JVMs says better how many have no alert. */
static void draw_fleet_heading(const JtFocus *focus, JtPen *pen)
{
    const char *filter = focus->views[JT_LIST_PANE].filter_text;
    jt_draw_census(&focus->fleet->census, pen);
    if (filter && focus->fleet->census.total) {
        jt_pen_printf(pen, JT_STYLE_ACCENT, " Only those that pass the list's filter, %s", filter);
        jt_pen_newline(pen);
    }
}

void jt_draw_alert_history(const JtFocus *focus, const JtKeys *keys, JtPen *pen)
{
    int top = pen->y;
    draw_fleet_heading(focus, pen);
    if (focus->member)
        draw_history_of(focus, keys, focus->member, pen);
    for (guint i = 0; i < focus->fleet->members->len; i++) {
        const JtMember *member = focus->fleet->members->pdata[i];
        if (jt_is_other_with_alerts(focus, member))
            draw_history_of(focus, keys, member, pen);
    }
    draw_history_of_fleet(focus, keys, pen);
    pen->x = 1;
    if (pen->y == top)
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, "No alert so far. The help lists the rules.");
}
