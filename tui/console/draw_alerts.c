#include "tui/console/draw_alerts.h"

#include "tui/console/draw_rule.h"

/* The user's own thresholds also show in their rows, so they come last. */
static int rank_of(const JtAlert *alert)
{
    return g_str_has_prefix(alert->rule, "threshold:") ? -1 : (int)alert->severity;
}

static int latest_first(const void *left, const void *right)
{
    const JtAlert *a = *(const JtAlert *const *)left;
    const JtAlert *b = *(const JtAlert *const *)right;
    return (b->since > a->since) - (b->since < a->since);
}

static int gravest_first(const void *left, const void *right)
{
    const JtAlert *a = *(const JtAlert *const *)left;
    const JtAlert *b = *(const JtAlert *const *)right;
    if (rank_of(a) != rank_of(b))
        return rank_of(b) - rank_of(a);
    return latest_first(left, right);
}

static JtStyle firing_style(const JtAlert *alert)
{
    return alert->severity == JT_CRITICAL ? JT_STYLE_BAD : JT_STYLE_WARNING;
}

static int count_firing(const GPtrArray *alerts, guint before, const char *rule)
{
    int count = 0;
    for (guint i = 0; i < before; i++) {
        const JtAlert *alert = alerts->pdata[i];
        if (!alert->until && g_str_equal(alert->rule, rule))
            count++;
    }
    return count;
}

/* Each rule's worst stands for the others. `name` is the target's, or NULL to leave it out. */
static void draw_firing(const GPtrArray *alerts, const char *name, JtPen *pen)
{
    g_autoptr(GPtrArray) worst = g_ptr_array_new();
    for (guint i = 0; i < alerts->len; i++) {
        const JtAlert *alert = alerts->pdata[i];
        if (!alert->until && count_firing(alerts, i, alert->rule) == 0)
            g_ptr_array_add(worst, alerts->pdata[i]);
    }
    g_ptr_array_sort(worst, gravest_first);
    for (guint i = 0; i < worst->len && pen->y < JT_MOST_ALERT_LINES; i++) {
        const JtAlert *alert = worst->pdata[i];
        int count = count_firing(alerts, alerts->len, alert->rule);
        g_autoptr(GString) text = g_string_new(jt_format_clock(alert->since).text);
        if (name)
            g_string_append_printf(text, " %s", name);
        g_string_append_printf(text, " %s", alert->rule);
        if (count > 1)
            g_string_append_printf(text, " (1 of %d)", count);
        g_string_append_printf(text, ": %s", alert->message);
        jt_pen_text(pen, firing_style(alert), " ! ");
        jt_pen_paragraph(pen, firing_style(alert), text->str);
    }
}

void jt_draw_alerts(const JtFocus *focus, JtAlertScope scope, JtPen *pen)
{
    if (focus->member)
        draw_firing(focus->member->snapshot->alerts, NULL, pen);
    if (scope == JT_ALERTS_OF_SELECTED)
        return;
    const GPtrArray *members = focus->fleet->members;
    for (guint i = 0; i < members->len && pen->y < JT_MOST_ALERT_LINES; i++) {
        const JtMember *member = members->pdata[i];
        if (member != focus->member)
            draw_firing(member->snapshot->alerts, member->snapshot->identity.name, pen);
    }
}

static void draw_history_entry(const JtAlert *alert, JtPen *pen)
{
    JtFigure since = jt_format_clock(alert->since);
    if (alert->until) {
        JtFigure until = jt_format_clock(alert->until);
        jt_pen_printf(pen, JT_STYLE_DIM, "   %s %s, resolved at %s", since.text, alert->rule, until.text);
    } else {
        jt_pen_printf(pen, firing_style(alert), " ! %s %s, firing", since.text, alert->rule);
    }
    jt_pen_newline(pen);
    pen->x = 3;
    jt_pen_paragraph(pen, JT_STYLE_PLAIN, alert->message);
}

static void draw_history_of(const JtSnapshot *snapshot, JtPen *pen)
{
    if (snapshot->alerts->len == 0)
        return;
    g_autofree char *who = jt_identity_describe(&snapshot->identity);
    g_autofree char *title = g_strconcat("Alerts of ", who, NULL);
    g_autoptr(GPtrArray) alerts = g_ptr_array_new();
    g_ptr_array_extend(alerts, snapshot->alerts, NULL, NULL);
    g_ptr_array_sort(alerts, latest_first);
    jt_draw_rule(pen, title);
    for (guint i = 0; i < alerts->len; i++)
        draw_history_entry(alerts->pdata[i], pen);
}

void jt_draw_alert_history(const JtFocus *focus, JtPen *pen)
{
    int top = pen->y;
    if (focus->member)
        draw_history_of(focus->member->snapshot, pen);
    for (guint i = 0; i < focus->fleet->members->len; i++) {
        const JtMember *member = focus->fleet->members->pdata[i];
        if (member != focus->member)
            draw_history_of(member->snapshot, pen);
    }
    pen->x = 1;
    if (pen->y == top)
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, "No alert so far. The help lists the rules.");
}
