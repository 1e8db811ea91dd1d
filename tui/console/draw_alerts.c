/* The firing alerts at the foot of the screen, and the page with their history. */
#include "tui/console/draw.h"

/* The user's own thresholds also mark their rows, so they come last. */
static int rank_of(const JtAlert *alert)
{
    return g_str_has_prefix(alert->rule, "threshold:") ? -1 : (int)alert->severity;
}

static int gravest_first(const void *left, const void *right)
{
    const JtAlert *a = *(const JtAlert *const *)left;
    const JtAlert *b = *(const JtAlert *const *)right;
    return rank_of(a) != rank_of(b) ? rank_of(b) - rank_of(a) : (b->since > a->since) - (b->since < a->since);
}

static int count_firing(const GPtrArray *alerts, guint before, const char *rule)
{
    int count = 0;
    for (guint i = 0; i < before; i++)
        count +=
            !((const JtAlert *)alerts->pdata[i])->until && g_str_equal(((const JtAlert *)alerts->pdata[i])->rule, rule);
    return count;
}

/* Each rule's worst stands for the others. */
static void draw_alerts_of(const JtMember *member, bool named, JtPen *pen)
{
    const GPtrArray *alerts = member->snapshot->alerts;
    g_autoptr(GPtrArray) worst = g_ptr_array_new();
    for (guint i = 0; i < alerts->len; i++) {
        const JtAlert *alert = alerts->pdata[i];
        if (!alert->until && count_firing(alerts, i, alert->rule) == 0)
            g_ptr_array_add(worst, alerts->pdata[i]);
    }
    g_ptr_array_sort(worst, gravest_first);
    for (guint i = 0; i < worst->len && pen->y < JT_MOST_ALERT_LINES; i++) {
        const JtAlert *alert = worst->pdata[i];
        JtStyle style = alert->severity == JT_CRITICAL ? JT_STYLE_BAD : JT_STYLE_WARNING;
        int count = count_firing(alerts, alerts->len, alert->rule);
        g_autofree char *others = count > 1 ? g_strdup_printf(" (1 of %d)", count) : g_strdup("");
        g_autofree char *text = g_strdup_printf("%s %s%s%s%s: %s", jt_format_clock(alert->since).text,
                                                named ? member->snapshot->identity.name : "", named ? " " : "",
                                                alert->rule, others, alert->message);
        jt_pen_text(pen, style, " ! ");
        jt_pen_paragraph(pen, style, text);
    }
}

void jt_draw_alerts(const JtConsole *console, JtPen *pen)
{
    if (console->member)
        draw_alerts_of(console->member, false, pen);
    for (guint i = 0; !console->hint && i < console->fleet->members->len && pen->y < JT_MOST_ALERT_LINES; i++)
        if (console->fleet->members->pdata[i] != console->member)
            draw_alerts_of(console->fleet->members->pdata[i], true, pen);
}

static int latest_first(const void *left, const void *right)
{
    const JtAlert *a = *(const JtAlert *const *)left;
    const JtAlert *b = *(const JtAlert *const *)right;
    return (b->since > a->since) - (b->since < a->since);
}

static void draw_history_of(const JtSnapshot *snapshot, JtPen *pen)
{
    g_autofree char *who = jt_identity_describe(&snapshot->identity);
    g_autofree char *title = g_strconcat("Alerts of ", who, NULL);
    g_autoptr(GPtrArray) alerts = g_ptr_array_new();
    g_ptr_array_extend(alerts, snapshot->alerts, NULL, NULL);
    g_ptr_array_sort(alerts, latest_first);
    jt_draw_rule(pen, title);
    for (guint i = 0; i < alerts->len; i++) {
        const JtAlert *alert = alerts->pdata[i];
        jt_pen_printf(pen,
                      alert->until                     ? JT_STYLE_DIM
                      : alert->severity == JT_CRITICAL ? JT_STYLE_BAD
                                                       : JT_STYLE_WARNING,
                      " %c %s %s, %s%s", alert->until ? ' ' : '!', jt_format_clock(alert->since).text, alert->rule,
                      alert->until ? "resolved at " : "firing", alert->until ? jt_format_clock(alert->until).text : "");
        jt_pen_newline(pen);
        pen->x = 3;
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, alert->message);
    }
}

void jt_draw_alert_history(const JtConsole *console, JtPen *pen)
{
    int top = pen->y;
    if (console->member && console->member->snapshot->alerts->len)
        draw_history_of(console->member->snapshot, pen);
    for (guint i = 0; i < console->fleet->members->len; i++) {
        const JtMember *member = console->fleet->members->pdata[i];
        if (member != console->member && member->snapshot->alerts->len)
            draw_history_of(member->snapshot, pen);
    }
    pen->x = 1;
    if (pen->y == top)
        jt_pen_paragraph(pen, JT_STYLE_PLAIN, "No alert so far. The help lists the rules.");
}
